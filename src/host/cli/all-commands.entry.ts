import { commandLoaders, type CommandClass } from './command-table.ts';

/** The target of oclif's explicit discovery. Only help needs every command, so only help fills it. */
export const commands: Record<string, CommandClass> = {};

export async function loadAllCommands(): Promise<void> {
  for (const [id, load] of commandLoaders) commands[id] = await load();
}
