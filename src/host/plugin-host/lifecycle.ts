import { messageOf } from '../../lib/errors.ts';
import type { Host, PromptSection } from '../../sdk/index.ts';
import type { LoadedPlugin } from './contract.ts';

export interface Lifecycle {
  /** Runs the plugin's `start`, after the clean-up of the plugin that it replaces. */
  start(plugin: LoadedPlugin): Promise<void>;
  sections(plugin: LoadedPlugin): Promise<PromptSection[]>;
  stop(name: string): Promise<void>;
  stopAll(): Promise<void>;
}

/** Runs the plugins' own steps. None of them rejects: a failure is reported, and costs only that step. */
export function createLifecycle(host: Host): Lifecycle {
  const cleanUps = new Map<string, Promise<(() => Promise<void>) | void>>();

  async function attempt<T>(name: string, step: string, run: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await run();
    } catch (error) {
      host.notify('warning', `The plugin ${name} failed to ${step}: ${messageOf(error)}`);
      return undefined;
    }
  }

  async function stop(name: string): Promise<void> {
    const started = cleanUps.get(name);
    cleanUps.delete(name);
    const cleanUp = await started;
    if (cleanUp) await attempt(name, 'stop', cleanUp);
  }

  return {
    async start({ description: { name }, start }) {
      const started = stop(name).then(() => attempt(name, 'start', () => start?.(host)));
      cleanUps.set(name, started);
      await started;
    },
    sections: async ({ description, sections }) =>
      (await attempt(description.name, 'add to the prompt', () => sections?.(host))) ?? [],
    stop,
    async stopAll() {
      await Promise.all([...cleanUps.keys()].map(stop));
    },
  };
}
