import type { ModelInfo, Settings, SettingsApi, Workspace } from '../../sdk/index.ts';
import { RefusedFeatureError, type ModelClient } from './contract.ts';
import { describeModel, knownModels } from './describe.ts';
import type { RetryingClient } from './retry.ts';

export { missingCredentials } from './auth/credentials.ts';

export const DEFAULT_MODEL = 'opus';

export interface ModelClientOptions {
  workspace: Workspace;
  settings: SettingsApi;
}

/** Nothing is loaded, read or opened until the first request. */
export function createModelClient({ workspace, settings }: ModelClientOptions): ModelClient {
  let client: RetryingClient | undefined;
  let described: { model: string; settings: Settings; info: ModelInfo } | undefined;
  const learnedWindows = new Map<string, number>();
  /** What the server's refusals have taught, which overrules the settings. */
  let learned: Partial<Settings> = {};
  const effective = { get: (): Settings => ({ ...settings.get(), ...learned }) };

  /** Each step asks several times. */
  function describe(model: string): ModelInfo {
    const current = settings.get();
    if (described?.model !== model || described.settings !== current) {
      described = { model, settings: current, info: describeModel(model, workspace.env, effective.get()) };
    }
    return described.info;
  }

  function windowOf(model: string): number {
    const { id, contextWindow } = describe(model);
    return learnedWindows.get(id) ?? contextWindow;
  }

  async function load(): Promise<RetryingClient> {
    const { createRetryingClient } = await import('./retry.ts');
    return (client ??= createRetryingClient(workspace, effective));
  }

  return {
    describe,
    known: () => knownModels(workspace.env, settings.get()),
    windowOf,
    learnWindow: (model, size) => void learnedWindows.set(describe(model).id, Math.min(size, windowOf(model))),
    // A failure comes again with the first request, which reports it.
    warm: () => void load().catch(() => {}),
    async *stream(request, signal) {
      try {
        yield* (client ?? (await load())).stream(request, signal);
      } catch (error) {
        if (error instanceof RefusedFeatureError) {
          learned = { deferTools: false, effortMessages: false };
          described = undefined;
        }
        throw error;
      }
    },
    refreshCache: async (request, signal) => (await load()).refreshCache(request, signal),
    close: () => client?.close(),
  };
}
