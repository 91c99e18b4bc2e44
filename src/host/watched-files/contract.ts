import type { JsonObject, ToolManifest, WatchedFileChange } from '../../sdk/index.ts';

/** Runs whatever may write, so that its changes to the config wait for trust and those to watched files are reported. */
export interface WriteTracker {
  trackCall<T>(tool: ToolManifest, input: JsonObject, run: () => Promise<T>): Promise<T>;
  /** For work that may write anywhere. `name` says whose it is. */
  track<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** Call it before commands can write in a folder that the settings do not name. */
  addFolder(folder: string): Promise<void>;
  /** Whether anything has had the chance to write. */
  hasStarted(): boolean;
  /** Looks once more, and returns the changes since it was last called. */
  takeChanges(): WatchedFileChange[];
  /** Call it once the session's processes have ended. */
  close(): Promise<void>;
}
