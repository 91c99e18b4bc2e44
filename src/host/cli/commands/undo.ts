import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { plainText } from '../../../lib/text/plain-text.ts';
import { viewText } from '../../frontends/view-text.ts';
import { withSession } from '../session-flags.ts';
import { terminalPrompter } from '../terminal-prompter.ts';

export default class Undo extends Command {
  static override summary = "Take back the last prompt's changes, whichever tool made them";
  static override description =
    'It shows the diff first, and keeps your own edits. Run it again to reverse the undo, or to finish one that was stopped.';
  static override examples = ['claw undo', 'claw undo --yes', 'claw undo 3', 'claw undo src/app.ts docs'];
  static override args = {
    what: Args.string({ multiple: true, description: 'How many steps to go back (1), then any paths to limit it to' }),
  };
  static override flags = {
    yes: Flags.boolean({ char: 'y', summary: 'Do not ask first' }),
    'skip-conflicts': Flags.boolean({ summary: 'Leave the files that are in conflict, and take back the rest' }),
    'skip-unsure': Flags.boolean({ summary: 'Leave the changes that only coincided with a command' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Undo);
    const switches = (['yes', 'skip-conflicts', 'skip-unsure'] as const)
      .filter((name) => flags[name])
      .map((name) => `--${name}`);
    const words = (args.what ?? []).map((word) => JSON.stringify(word));
    // The person asks for this write, so the mode that binds the model does not apply.
    const settings = { permissionMode: 'workspace-write' } as const;
    await withSession({ ...terminalPrompter, interactive: process.stdin.isTTY, settings }, async (session) => {
      for await (const event of session.prompt(['/undo', ...words, ...switches].join(' '))) {
        if (event.type === 'output')
          (event.isError ? console.error : console.log)(event.views.map(viewText).join('\n'));
        if (event.type === 'notice') console.error(plainText(event.text));
        if (event.type !== 'turn_end' || event.reason === 'done') continue;
        if (event.error) console.error(plainText(event.error));
        process.exitCode = 1;
      }
    });
  }
}
