import type { Plugin } from '../plugin.ts';

export interface PluginsApi {
  /**
   * Adds a plugin that runs in claw's own process, or replaces the one of that name.
   * A tool or command that cannot load is left out: the result has a line for each, with its name and the cause.
   */
  register(plugin: Plugin): string[];
  unregister(name: string): void;
}
