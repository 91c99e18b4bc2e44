import { Command } from '@oclif/core/command';
import { plainText } from '../../../lib/text/plain-text.ts';
import { findWorkspace } from '../../config/workspace.ts';
import { writeStarterFiles } from '../setup/starter-files.ts';

export default class Init extends Command {
  static override summary = 'Give this project a settings file and a memory file, replacing nothing';
  static override examples = ['claw init'];

  async run(): Promise<void> {
    await this.parse(Init);
    const { root } = findWorkspace(process.cwd(), process.env);
    const lines = await writeStarterFiles(root);
    console.log(plainText([`In ${root}:`, ...lines].join('\n  ')));
    console.log('\nNext, run claw and type /init to have the model describe the project.');
  }
}
