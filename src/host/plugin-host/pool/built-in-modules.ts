import type { Command, Plugin, Tool } from '../../../sdk/index.ts';

export const pluginModules = import.meta.glob<Plugin>('../../../plugins/*/index.ts', { import: 'default' });
export const toolModules = import.meta.glob<Tool>('../../../plugins/*/tools/*.ts', { import: 'default' });
export const commandModules = import.meta.glob<Command>('../../../plugins/*/commands/*.ts', { import: 'default' });

/** A tool or command in a file of its own loads without the rest of its plugin. */
export async function loadBuiltIn(key: string): Promise<Plugin> {
  const [plugin, tool, command] = [pluginModules[key], toolModules[key], commandModules[key]];
  if (tool) return { name: key, tools: [await tool()] };
  if (command) return { name: key, commands: [await command()] };
  if (plugin) return plugin();
  throw new Error(`${key} is not in this build of claw. Run "npm run build".`);
}
