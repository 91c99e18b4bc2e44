import type { SettingsApi, Workspace } from '../../sdk/index.ts';
import type { ModelClient } from '../agent/ports.ts';
import { describeModel, knownModels } from './describe.ts';
import type { Streamer } from './streamer.ts';

export { missingCredentials } from './auth/credentials.ts';

export const DEFAULT_MODEL = 'opus';

export interface ModelClientOptions {
  workspace: Workspace;
  settings: SettingsApi;
}

/** Nothing is loaded, read or opened until the first request. */
export function createModelClient({ workspace, settings }: ModelClientOptions): ModelClient {
  let streamer: Streamer | undefined;

  async function load(): Promise<Streamer> {
    const { createStreamer } = await import('./streamer.ts');
    return (streamer ??= createStreamer(workspace, settings));
  }

  return {
    describe: (model) => describeModel(model, workspace.env, settings.get()),
    known: () => knownModels(workspace.env, settings.get()),
    // A failure comes again with the first request, which reports it.
    warm: () => void load().catch(() => {}),
    async *stream(request, signal) {
      yield* (streamer ?? (await load())).stream(request, signal);
    },
    close: () => streamer?.close(),
  };
}
