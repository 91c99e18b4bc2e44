import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { sessionFlags, sessionOptions } from '../cli/session-flags.ts';
import type { PermissionPrompter, SessionOptions } from '../contract.ts';
import { askTrust, chatSessionOf, runChat, type ChatSession } from '../frontends/tui/index.ts';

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
      open: (prompter) => open({ ...options, interactive: true }, prompter),
      firstPrompts: [flags.resume === '' ? '/resume' : '', args.prompt?.join(' ').trim() ?? ''].filter(Boolean),
    });
  }
}

async function open(options: SessionOptions, prompter: Required<PermissionPrompter>): Promise<ChatSession> {
  const { createSession, readTrust } = await import('../index.ts');
  const trust = await readTrust(options);
  const isDeclined = trust.pending.length > 0 && !(await askTrust(prompter, trust.pending));
  if (trust.pending.length > 0 && !isDeclined) await trust.grant();
  const session = await createSession({ ...options, ...prompter });
  if (isDeclined) {
    const mode = session.host.permissions.mode();
    session.host.notify('warning', `Those settings are off, and the mode is ${mode}. To turn them on, run: claw trust`);
  }
  return chatSessionOf(session);
}
