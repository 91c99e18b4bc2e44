import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { plainText } from '../../../lib/text/plain-text.ts';
import { findWorkspace } from '../../config/workspace.ts';
import { WatchedFileMonitor } from '../../watched-files/monitor.ts';
import { offerReverts } from '../../watched-files/revert.ts';
import { abandonedNotes, removeNote } from '../../watched-files/watch-notes.ts';
import { terminalPrompter } from '../terminal-prompter.ts';

export default class Revert extends Command {
  static override summary = 'Take back a change to a file that other programs run, such as .mcp.json';
  static override description = 'It shows each change first, and keeps a copy of what it replaces.';
  static override examples = ['claw revert', 'claw revert .husky --yes'];
  static override args = { path: Args.string({ ignoreStdin: true, description: 'Only this file or folder' }) };
  static override flags = { yes: Flags.boolean({ char: 'y', summary: 'Do not ask first' }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Revert);
    const { signal } = new AbortController();
    const workspace = findWorkspace(process.cwd(), process.env);
    for (const note of abandonedNotes(workspace)) {
      WatchedFileMonitor.afterKill(note, { workspace, interactive: false, notify: () => {} });
      removeNote(note);
    }
    // It opens no session, since the change may have left the config unreadable.
    const { lines, isError } = await offerReverts(workspace, { path: args.path, yes: flags.yes }, (question) =>
      terminalPrompter.ask(question, signal),
    );
    (isError ? console.error : console.log)(plainText(lines.join('\n')));
    if (isError) process.exitCode = 1;
  }
}
