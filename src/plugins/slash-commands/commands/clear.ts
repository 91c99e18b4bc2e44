import { defineCommand } from '../../../sdk/index.ts';

export default defineCommand({
  name: 'clear',
  aliases: ['new'],
  description: 'Start a new conversation. /resume brings back the old one',
  requiredPermission: 'read-only',
  async run(_args, { host }) {
    await host.conversation.clear();
    // An interactive front end announces it by itself.
    return host.interactive ? {} : 'Started a new conversation.';
  },
});
