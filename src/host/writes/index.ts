import type { Host, Workspace } from '../../sdk/index.ts';
import type { Config } from '../config/contract.ts';
import type { Boundary } from '../permissions/contract.ts';
import type { WriteTracker } from './contract.ts';
import type { ActiveTracker } from './tracker.ts';

export interface WriteTrackerOptions {
  workspace: Workspace;
  config: Config;
  boundary(): Boundary;
  isReadOnly(): boolean;
  interactive: boolean;
  notify: Host['notify'];
}

/** Nothing is loaded or read until the first write. */
export function createWriteTracker(options: WriteTrackerOptions): WriteTracker {
  let active: ActiveTracker | undefined;
  async function tracker(): Promise<ActiveTracker> {
    const { ActiveTracker } = await import('./tracker.ts');
    return (active ??= new ActiveTracker(options));
  }
  return {
    trackCall: async (tool, input, run) =>
      tool.requiredPermission === 'read-only' || options.isReadOnly()
        ? run()
        : (await tracker()).trackCall(tool, input, run),
    track: async (name, work) => (await tracker()).track(name, work),
    addFolder: async (folder) => (await tracker()).addFolder(folder),
    hasStarted: () => active !== undefined,
    takeChanges: () => active?.takeChanges() ?? [],
    close: async () => active?.close(),
  };
}
