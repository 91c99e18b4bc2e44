import { messageOf } from '../../sdk/errors.ts';
import type { Host, Plugin, Workspace } from '../../sdk/index.ts';
import type { Config } from '../config/contract.ts';
import type { Permissions } from '../permissions/contract.ts';
import type { Processes } from '../processes/contract.ts';
import { leaseHostPool } from '../workers/host-pool.ts';
import { loadBuiltIns } from './built-in.ts';
import { Catalog } from './catalog.ts';
import type { Registry } from './contract.ts';
import { inHostPlugin } from './in-host.ts';
import { createLifecycle, type Lifecycle } from './lifecycle.ts';
import type { LoadedPlugin } from './loaded-plugin.ts';

export interface RegistryServices {
  workspace: Workspace;
  config: Config;
  permissions: Permissions;
  processes: Processes;
}

export function createRegistry({ workspace }: RegistryServices): Registry {
  const catalog = new Catalog();
  const pool = leaseHostPool(workspace.stateDir);
  let session: { host: Host; lifecycle: Lifecycle } | undefined;

  function register(plugin: Plugin): string[] {
    let loaded: LoadedPlugin;
    try {
      loaded = inHostPlugin(plugin);
    } catch (error) {
      return [`The plugin ${plugin.name} did not load: ${messageOf(error)}`];
    }
    catalog.put(loaded);
    if (session !== undefined) {
      void session.lifecycle.start(loaded);
      catalog.checkAvailability(session.host);
    }
    return catalog.problemsOf(plugin.name);
  }

  function unregister(name: string): void {
    catalog.remove(name);
    void session?.lifecycle.stop(name);
  }

  async function start(host: Host): Promise<void> {
    const builtIns = await loadBuiltIns(pool);
    // Built-in plugins have the first claim on names, even over those that were registered earlier.
    const early = catalog.plugins.map(({ loaded }) => ({ loaded, known: catalog.problemsOf(loaded.description.name) }));
    for (const { loaded } of early) catalog.remove(loaded.description.name);
    for (const loaded of [...builtIns, ...early.map((entry) => entry.loaded)]) catalog.put(loaded);
    const reported = new Set(early.flatMap(({ known }) => known));
    for (const { loaded } of catalog.plugins) {
      const problems = catalog.problemsOf(loaded.description.name).filter((problem) => !reported.has(problem));
      for (const problem of problems) host.notify('warning', problem);
    }

    const lifecycle = createLifecycle(host);
    session = { host, lifecycle };
    await Promise.all(catalog.plugins.map(({ loaded }) => lifecycle.start(loaded)));
    catalog.checkAvailability(host);
  }

  return {
    api: { register, unregister },
    start,
    tools: () => catalog.tools.list,
    findTool: (name) => catalog.tools.byName.get(name),
    commands: () => catalog.commands.list,
    findCommand: (name) => catalog.commands.byName.get(name),
    hooks: (event) => catalog.plugins.flatMap(({ hooks }) => hooks.get(event) ?? []),
    async sections() {
      if (session === undefined) return [];
      const sections = await Promise.all(catalog.plugins.map(({ loaded }) => session!.lifecycle.sections(loaded)));
      catalog.checkAvailability(session.host);
      return sections.flat();
    },
    // A pool that cannot start says so at the first call.
    warm: () =>
      void pool
        .get()
        .then((threads) => threads.warm())
        .catch(() => {}),
    async close() {
      await Promise.all([session?.lifecycle.stopAll(), pool.release()]);
    },
  };
}
