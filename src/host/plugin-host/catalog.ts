import { messageOf } from '../../lib/errors.ts';
import type { Host } from '../../sdk/index.ts';
import { bindPlugin, type BoundPlugin } from './bind.ts';
import type { LoadedPlugin, RegisteredCommand, RegisteredTool } from './contract.ts';
import { nameTable, type NameTable } from './name-table.ts';

/** The plugins of one session. Its lists, and the objects in them, stay the same until something changes. */
export class Catalog {
  readonly #plugins = new Map<string, BoundPlugin>();
  #hostToAsk: Host | undefined;
  #ordered: BoundPlugin[] | undefined;
  #tools: NameTable<RegisteredTool> | undefined;
  #commands: NameTable<RegisteredCommand> | undefined;

  /** In the order of their claim on names. */
  get plugins(): BoundPlugin[] {
    return (this.#ordered ??= [...this.#plugins.values()].toSorted((a, b) => rankOf(a) - rankOf(b)));
  }

  get tools(): NameTable<RegisteredTool> {
    if (this.#hostToAsk !== undefined) this.#checkAvailability(this.#hostToAsk);
    return this.#toolTable();
  }

  #toolTable(): NameTable<RegisteredTool> {
    return (this.#tools ??= nameTable(
      'tool',
      this.plugins.flatMap(({ tools }) => tools),
    ));
  }

  get commands(): NameTable<RegisteredCommand> {
    return (this.#commands ??= nameTable(
      'command',
      this.plugins.flatMap(({ commands }) => commands),
    ));
  }

  find(name: string): BoundPlugin | undefined {
    return this.#plugins.get(name);
  }

  /** Adds a plugin, or replaces the one of its name, whose place and usage it takes over. */
  put(loaded: LoadedPlugin): void {
    const { name } = loaded.description;
    this.#plugins.set(name, bindPlugin(loaded, this.find(name)?.usage));
    this.#ordered = this.#tools = this.#commands = undefined;
  }

  remove(name: string): void {
    if (this.#plugins.delete(name)) this.#ordered = this.#tools = this.#commands = undefined;
  }

  /** A line for each of a plugin's parts that was left out. */
  problemsOf(name: string): string[] {
    const clashes = [...this.#toolTable().clashes, ...this.commands.clashes].filter(({ plugin }) => plugin === name);
    return [...(this.find(name)?.loaded.description.problems ?? []), ...clashes.map(({ problem }) => problem)];
  }

  /** Before the tools are next listed, each that is not offered everywhere is asked whether it is now. */
  recheckAvailability(host: Host): void {
    this.#hostToAsk = host;
  }

  #checkAvailability(host: Host): void {
    this.#hostToAsk = undefined;
    for (const plugin of this.#plugins.values()) {
      if (!plugin.loaded.availability?.size) continue;
      plugin.tools = plugin.tools.map((tool) => {
        const unavailable = reasonAgainst(plugin.loaded, tool.manifest.name, host);
        if (unavailable === tool.manifest.unavailable) return tool;
        this.#tools = undefined;
        return { ...tool, manifest: { ...tool.manifest, unavailable } };
      });
    }
  }
}

function rankOf({ loaded }: BoundPlugin): number {
  if (loaded.source === 'built-in') return 0;
  return loaded.isolation === undefined ? 1 : 2;
}

function reasonAgainst(plugin: LoadedPlugin, tool: string, host: Host): string | undefined {
  try {
    return plugin.availability?.get(tool)?.unavailable?.(host);
  } catch (error) {
    return messageOf(error);
  }
}
