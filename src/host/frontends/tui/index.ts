import type { PermissionPrompter } from '../../session/contract.ts';
import type { ChatOptions } from './chat-session.ts';
import { IS_DUMB } from './style.ts';

export { chatSessionOf, type ChatOptions } from './chat-session.ts';

/** Talks with the person on the process's terminal until they leave. It resolves to the exit code. */
export async function runChat(options: ChatOptions): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const stream = process.stdin.isTTY ? 'stdout' : 'stdin';
    throw new Error(`The chat needs a terminal, and ${stream} is not one. In a pipe or a script, run: claw -p "task"`);
  }
  const Ui = IS_DUMB ? (await import('./line-mode.ts')).LineMode : (await import('./app.ts')).App;
  return new Ui().run(options);
}

/** Asks whether a project's own settings may do the things listed. Anything but a yes is a no. */
export async function askTrust(prompter: Required<PermissionPrompter>, pending: string[]): Promise<boolean> {
  const answer = await prompter.ask(
    {
      text: 'Do you trust this project?',
      views: [{ type: 'list', title: 'With your trust, its settings would:', items: pending }],
      choices: [
        { value: 'no', label: 'No, go on without these' },
        { value: 'yes', label: 'Yes, trust it', description: 'claw asks again if any of this changes' },
      ],
    },
    new AbortController().signal,
  );
  return answer?.[0] === 'yes';
}
