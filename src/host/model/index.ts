import type { ModelInfo, Settings, SettingsApi, Workspace } from '../../sdk/index.ts';
import type { ModelClient } from './contract.ts';
import { describeModel, knownModels } from './describe.ts';
import type { Streamer } from './retry.ts';

export { missingCredentials } from './auth/credentials.ts';

export const DEFAULT_MODEL = 'opus';

export interface ModelClientOptions {
  workspace: Workspace;
  settings: SettingsApi;
}

/** Nothing is loaded, read or opened until the first request. */
export function createModelClient({ workspace, settings }: ModelClientOptions): ModelClient {
  let streamer: Streamer | undefined;
  let described: { model: string; settings: Settings; info: ModelInfo } | undefined;

  /** Each step asks several times. */
  function describe(model: string): ModelInfo {
    const current = settings.get();
    if (described?.model !== model || described.settings !== current) {
      described = { model, settings: current, info: describeModel(model, workspace.env, current) };
    }
    return described.info;
  }

  async function load(): Promise<Streamer> {
    const { createStreamer } = await import('./retry.ts');
    return (streamer ??= createStreamer(workspace, settings));
  }

  return {
    describe,
    known: () => knownModels(workspace.env, settings.get()),
    // A failure comes again with the first request, which reports it.
    warm: () => void load().catch(() => {}),
    async *stream(request, signal) {
      yield* (streamer ?? (await load())).stream(request, signal);
    },
    close: () => streamer?.close(),
  };
}
