import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { plainText } from '../../../lib/text/plain-text.ts';
import { EXIT_CODES } from '../../frontends/exit.ts';
import { examine } from '../setup/doctor.ts';

const MARKS = { ok: '✓', warning: '!', failed: '✗' };
const TEXT_COLUMN = 17;

export default class Doctor extends Command {
  static override summary = 'Check Node, credentials, the sandbox, config, plugins and MCP, and say how to fix each';
  static override examples = ['claw doctor', 'claw doctor --live', 'claw doctor --json'];
  static override flags = {
    live: Flags.boolean({ summary: 'Also hold a tiny real conversation, which costs a few cents at most' }),
    model: Flags.string({ char: 'm', summary: 'The model to check' }),
    json: Flags.boolean({ summary: 'Print JSON' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Doctor);
    const report = await examine(flags);
    if (report.some(({ status }) => status === 'failed')) process.exitCode = EXIT_CODES.error;
    if (flags.json) return console.log(JSON.stringify(report, null, 2));
    for (const { status, check, text } of report) {
      const indented = plainText(text).replaceAll('\n', `\n${' '.repeat(TEXT_COLUMN)}`);
      console.log(`${MARKS[status]} ${check}`.padEnd(TEXT_COLUMN) + indented);
    }
  }
}
