import type { ChatOptions } from './chat-session.ts';
import { IS_DUMB } from './style.ts';

export { chatSessionOf, type ChatOptions, type ChatSession } from './chat-session.ts';
export { askTrust } from './questions/trust.ts';

/** Talks with the person on the process's terminal until they leave. It resolves to the exit code. */
export async function runChat(options: ChatOptions): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const stream = process.stdin.isTTY ? 'stdout' : 'stdin';
    throw new Error(`The chat needs a terminal, and ${stream} is not one. In a pipe or a script, run: claw -p "task"`);
  }
  const Ui = IS_DUMB ? (await import('./line-mode.ts')).LineMode : (await import('./app.ts')).App;
  return new Ui().run(options);
}
