import { defineCommand } from '../../../sdk/index.ts';

export default defineCommand({
  name: 'exit',
  aliases: ['quit'],
  description: 'Leave claw. The conversation is already saved',
  requiredPermission: 'read-only',
  immediate: true,
  run: () => ({ exit: true }),
});
