import { messageOf } from '../../lib/errors.ts';
import type { Host, JsonObject, ToolManifest, WatchedFileChange, Workspace } from '../../sdk/index.ts';
import type { Config } from '../config/contract.ts';
import type { Boundary } from '../permissions/contract.ts';
import type { ActiveTracker } from './tracker.ts';
import { abandonedNotes, removeNote } from './watch-notes.ts';

export interface WatchedFilesOptions {
  workspace: Workspace;
  config: Config;
  boundary(): Boundary;
  isReadOnly(): boolean;
  interactive: boolean;
  notify: Host['notify'];
}

/** Unless an earlier session was killed, nothing is loaded or read until the first write. */
export function createWatchedFiles(options: WatchedFilesOptions): WatchedFiles {
  let active: ActiveTracker | undefined;
  const missed: WatchedFileChange[] = [];
  const reportedNotes: string[] = [];
  const caughtUp = catchUp().catch((error: unknown) => {
    options.notify('warning', `claw could not check the watched files after a killed session: ${messageOf(error)}`);
  });

  async function catchUp(): Promise<void> {
    for (const note of abandonedNotes(options.workspace)) {
      const changes = (await import('./monitor.ts')).WatchedFileMonitor.afterKill(note, options);
      missed.push(...changes);
      // A session such as `claw mcp list` may show no notice, so the note stays until one calls a tool.
      if (changes.length > 0) reportedNotes.push(note);
      else removeNote(note);
    }
  }

  async function tracker(): Promise<ActiveTracker> {
    await caughtUp;
    const { ActiveTracker } = await import('./tracker.ts');
    return (active ??= new ActiveTracker(options));
  }
  return {
    async trackCall(tool, input, run) {
      for (const note of reportedNotes.splice(0)) removeNote(note);
      const isRead = tool.requiredPermission === 'read-only' || options.isReadOnly();
      return isRead ? run() : (await tracker()).trackCall(tool, input, run);
    },
    track: async (name, work) => (await tracker()).track(name, work),
    ignoring: (files, edit) => active?.ignoring(files, edit) ?? edit(),
    addFolder: async (folder) => (await tracker()).addFolder(folder),
    hasStarted: () => active !== undefined,
    takeChanges: () => [...missed.splice(0), ...(active?.takeChanges() ?? [])],
    close: () => caughtUp.then(() => active?.close()),
  };
}

/** Runs whatever may write, so that its changes to the config wait for trust and those to watched files are reported. */
export interface WatchedFiles {
  trackCall<T>(tool: ToolManifest, input: JsonObject, run: () => Promise<T>): Promise<T>;
  /** For work that may write anywhere. `name` says whose it is. */
  track<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** For an edit that the person has chosen, and needs no report of. The config's trust is not affected. */
  ignoring<T>(files: string[], edit: () => Promise<T>): Promise<T>;
  /** Call it before commands can write in a folder that the settings do not name. */
  addFolder(folder: string): Promise<void>;
  /** Whether anything has had the chance to write. */
  hasStarted(): boolean;
  /** Looks once more, and returns the changes since it was last called. */
  takeChanges(): WatchedFileChange[];
  /** Call it once the session's processes have ended. */
  close(): Promise<void>;
}
