import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../lib/errors.ts';
import { precheck } from '../../lib/schema/precheck.ts';
import { validate } from '../../lib/schema/validate.ts';
import type { PluginStatus } from '../../sdk/index.ts';
import type { Catalog } from './catalog.ts';
import type { PluginHostServices } from './contract.ts';
import { inProcessPlugin } from './in-process-plugin.ts';
import { isolatedPlugin, type IsolatedPlugin, type ThirdPartyPlugin } from './isolated/isolated-plugin.ts';
import { KnownStallError } from './isolated/stalled-import.ts';
import { idleStatus } from './status.ts';
import { PluginEntries, type PluginEntry } from './store/entries.ts';

const BLOCKED_GUARDS = 'blocked-guards';

/** Keeps the catalog in step with the third-party plugins that the config names. */
export class ConfiguredPlugins {
  readonly #services: PluginHostServices;
  readonly #catalog: Catalog;
  readonly #closing = new AbortController();
  /** By source. */
  readonly #running = new Map<string, { entry: PluginEntry; plugin: IsolatedPlugin }>();
  readonly #failures = new Map<string, string>();
  readonly #retiring = new Set<IsolatedPlugin>();
  #entries: PluginEntry[] = [];
  #stalls: KnownStallError[] = [];
  #retrying: Promise<unknown> | undefined;

  constructor(services: PluginHostServices, catalog: Catalog) {
    this.#services = services;
    this.#catalog = catalog;
  }

  get failures(): string[] {
    return [...this.#failures.values()];
  }

  /** Loads what is new or changed, and unloads what is gone. A plugin whose new version fails stays as it was. */
  async sync(): Promise<void> {
    const entries = new PluginEntries(this.#services);
    const wanted = entries.all.filter(({ enabled }) => enabled);
    const found = await Promise.allSettled(wanted.map((entry) => this.#resolve(entries, entry)));
    if (this.#closing.signal.aborted) return;

    this.#entries = entries.all;
    this.#stalls = found.flatMap((result) =>
      'reason' in result && result.reason instanceof KnownStallError ? result.reason : [],
    );
    this.#failures.clear();
    for (const source of this.#running.keys()) {
      if (!wanted.some((entry) => entry.source === source)) this.#unload(source);
    }
    const unloaded = new Map<string, unknown>();
    for (const [index, entry] of wanted.entries()) {
      const result = found[index]!;
      const failure = result.status === 'rejected' ? messageOf(result.reason) : this.#load(entry, result.value);
      if (failure === undefined) continue;
      const outcome = this.#running.has(entry.source) ? 'keeps its old version' : 'did not load';
      this.#failures.set(entry.source, `The plugin ${entry.source} ${outcome}: ${failure}`);
      if (result.status === 'rejected' && !this.#running.has(entry.source)) unloaded.set(entry.source, result.reason);
    }
    const hooks =
      unloaded.size > 0 ? (await import('./blocked-guards.ts')).blockingHooks(this.#services, unloaded) : {};
    if (Object.keys(hooks).length === 0) this.#catalog.remove(BLOCKED_GUARDS);
    else this.#catalog.put(inProcessPlugin({ name: BLOCKED_GUARDS, hooks }));
  }

  /** Imports again the plugins that `sync` did not wait for. Resolves to whether there were any. */
  async retryStalled(): Promise<boolean> {
    if (this.#stalls.length === 0) return false;
    await (this.#retrying ??= Promise.allSettled(this.#stalls.map(({ retry }) => retry())));
    this.#retrying = undefined;
    return true;
  }

  /** Adds the failures to the statuses of loaded plugins, and a status for each plugin that is not loaded. */
  completeStatuses(loaded: PluginStatus[]): PluginStatus[] {
    const failureOf = (source: string): string[] => [this.#failures.get(source) ?? []].flat();
    return [
      ...loaded.map((status) => ({ ...status, problems: [...status.problems, ...failureOf(status.source)] })),
      ...this.#entries
        .filter(({ source }) => !this.#running.has(source))
        .map(({ source, enabled }) => idleStatus(source, enabled ? 'failed' : 'disabled', failureOf(source))),
    ];
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const plugins = [...this.#retiring, ...[...this.#running.values()].map(({ plugin }) => plugin)];
    await Promise.all([this.#retrying, ...plugins.map((plugin) => plugin.close({ finishCalls: false }))]);
  }

  async #resolve(entries: PluginEntries, entry: PluginEntry): Promise<ThirdPartyPlugin> {
    const found = await entries.resolve(entry, this.#closing.signal);
    const { optionsSchema } = found.description;
    const checked = optionsSchema && (await validate(precheck(optionsSchema), entry.options));
    if (checked?.ok === false)
      throw new Error(`its "options" in ${entries.originsOf(entry).at(-1)} are invalid: ${checked.problem}`);
    return found;
  }

  /** Returns the reason if it cannot. */
  #load(entry: PluginEntry, found: ThirdPartyPlugin): string | undefined {
    const old = this.#running.get(entry.source);
    if (old?.plugin.isolation?.revision === found.revision && isDeepStrictEqual(old.entry.options, entry.options))
      return undefined;
    const { name, problems } = found.description;
    const holder = this.#catalog.find(name)?.loaded;
    if (holder && holder !== old?.plugin) return `its name, ${name}, is taken by another plugin (${holder.source}).`;
    const newProblem = old && problems.find((problem) => !old.plugin.description.problems.includes(problem));
    if (newProblem !== undefined) return newProblem;

    const plugin = isolatedPlugin(this.#services, found, entry);
    this.#catalog.put(plugin);
    this.#unload(entry.source);
    this.#running.set(entry.source, { entry, plugin });
    return undefined;
  }

  #unload(source: string): void {
    const plugin = this.#running.get(source)?.plugin;
    if (plugin === undefined) return;
    this.#running.delete(source);
    if (this.#catalog.find(plugin.description.name)?.loaded === plugin) this.#catalog.remove(plugin.description.name);
    this.#retiring.add(plugin);
    void plugin.close({ finishCalls: true }).then(() => this.#retiring.delete(plugin));
  }
}
