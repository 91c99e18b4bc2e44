// What the `claw plugins` commands share.
import * as Args from '@oclif/core/args';
import * as Flags from '@oclif/core/flags';
import { plainText } from '../../lib/text/plain-text.ts';
import { confirm } from '../../sdk/index.ts';
import { viewText } from '../frontends/view-text.ts';
import type { ClaudeDialogue } from '../plugin-host/install/claude/dialogue.ts';
import { terminalPrompter } from './terminal-prompter.ts';

export const pluginArg = Args.string({ required: true, description: "The plugin's name, package or source" });
export const yesFlag = Flags.boolean({ char: 'y', summary: 'Agree to the access that is asked for' });
export const projectFlag = Flags.boolean({ summary: 'For this project and its team, and not for all your projects' });
export const jsonFlag = Flags.boolean({ summary: 'Print JSON' });

export function printProgress(line: string): void {
  console.error(plainText(line));
}

/** Progress and questions go to stderr. With `yes`, what would have been asked about is still shown. */
export function terminalDialogue(yes: boolean): ClaudeDialogue {
  return {
    progress: printProgress,
    async review(candidate) {
      const { consentViews } = await import('./claude-plugins/consent.ts');
      await this.confirm(`${candidate.verb} it?`, await consentViews(candidate));
    },
    async confirm(question, views) {
      for (const view of views) console.error(`\n${viewText(view)}`);
      console.error();
      if (yes) return;
      if (!process.stdin.isTTY) throw new Error('there is no terminal to ask on. Pass --yes to agree to the above.');
      const isAgreed = await confirm((asked) => terminalPrompter.ask(asked, new AbortController().signal), question);
      if (!isAgreed) throw new Error('you said no. Nothing has changed.');
    },
  };
}
