import { definePlugin, type Tool } from '../../sdk/index.ts';

export default definePlugin({
  name: 'core-tools',
  tools: Object.values(import.meta.glob<Tool>('./tools/*.ts', { eager: true, import: 'default' })),
});
