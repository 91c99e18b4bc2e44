import { Command } from '@oclif/core/command';
import { stopSignal } from '../../frontends/exit.ts';
import { sessionFlags, sessionOptions } from '../session-flags.ts';

// The editor chooses the folder and the conversation.
const { worktree: _worktree, resume: _resume, continue: _continue, 'fork-session': _fork, ...flags } = sessionFlags;

export default class Acp extends Command {
  static override summary = 'Serve an editor, such as Zed or a JetBrains IDE, over the Agent Client Protocol';
  static override examples = ['claw acp', 'claw acp --model sonnet --permission-mode prompt'];
  static override flags = flags;

  async run(): Promise<void> {
    const options = await sessionOptions((await this.parse(Acp)).flags);
    const { serveEditor } = await import('../../frontends/acp/serve-editor.ts');
    await serveEditor(options, process, stopSignal());
  }
}
