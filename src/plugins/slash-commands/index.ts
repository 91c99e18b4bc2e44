import { definePlugin, type Command } from '../../sdk/index.ts';

export default definePlugin({
  name: 'slash-commands',
  commands: Object.values(import.meta.glob<Command>('./commands/*.ts', { eager: true, import: 'default' })),
});
