import { Command } from '@oclif/core/command';
import { plainText } from '../../../lib/text/plain-text.ts';
import { diagnose } from '../../frontends/headless/output.ts';
import { sessionFlags, sessionOptions, withSession } from '../session-flags.ts';

export default class SystemPrompt extends Command {
  static override summary = 'Print the system prompt that the model would be sent here';
  static override examples = ['claw system-prompt', 'claw system-prompt --continue'];
  static override flags = sessionFlags;

  async run(): Promise<void> {
    const { flags } = await this.parse(SystemPrompt);
    await withSession(await sessionOptions(flags), async (session) => {
      session.subscribe((event) => diagnose(event, false));
      console.log(plainText(await session.host.conversation.systemPrompt()));
    });
  }
}
