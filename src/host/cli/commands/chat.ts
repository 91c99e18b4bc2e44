import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { askTrust, chatSessionOf, runChat } from '../../frontends/tui/index.ts';
import type { PermissionPrompter, Session, SessionOptions } from '../../session/contract.ts';
import { sessionFlags, sessionOptions } from '../session-flags.ts';

export default class ChatCommand extends Command {
  static override summary = 'Talk to claw in this folder (also: claw)';
  static override examples = ['claw', 'claw "explain this project"', 'claw --continue', 'claw --resume'];
  static override args = {
    prompt: Args.string({ description: 'A first prompt', ignoreStdin: true, multiple: true }),
  };
  static override flags = sessionFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ChatCommand);
    const options = await sessionOptions(flags);
    process.exitCode = await runChat({
      open: async (prompter) => chatSessionOf(await open({ ...options, interactive: true, wakes: true }, prompter)),
      firstPrompts: [flags.resume === '' ? '/resume' : '', args.prompt?.join(' ').trim() ?? ''].filter(Boolean),
    });
  }
}

async function open(options: SessionOptions, prompter: Required<PermissionPrompter>): Promise<Session> {
  const { createSession } = await import('../../session/create-session.ts');
  const session = await createSession({ ...options, ...prompter });
  const { settings, permissions } = session.host;
  const { pending } = settings.trust();
  if (pending.length === 0) return session;
  if (!(await askTrust(prompter, pending))) {
    const mode = permissions.mode();
    session.host.notify(
      'warning',
      `None of that is in force, and the mode is ${mode}. To agree later, run: claw trust`,
    );
    return session;
  }
  await settings.grantTrust().finally(() => session.close());
  // A session reads its environment once, and the project's settings may now add to it.
  return createSession({ ...options, ...prompter });
}
