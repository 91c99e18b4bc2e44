import type { View } from '../views.ts';

/** A way back that is worked out, and not yet taken. */
export interface Restoration {
  /** What it takes back, such as `the prompt "fix the test"`. */
  subject: string;
  /** The paths that would change. */
  paths: string[];
  /** The paths that someone else has changed in a way that cannot be kept apart. `apply` leaves them alone. */
  conflicts: string[];
  /** What commands changed that was not captured, a line each. */
  uncaptured: string[];
  diffs: View[];
  /** Where this conversation stood before the rewind that is being taken back. */
  position?: string;
  /** Changes the files, as a step that can itself be undone. `position` is where that takes the conversation. */
  apply(position?: string): Promise<void>;
}

export interface CheckpointsApi {
  /** Counts what changes while `run` runs as the work of the current prompt, as for a hook that formats a file. */
  capture<T>(run: () => Promise<T>): Promise<T>;
  /**
   * Takes back the last `steps` prompts, undos or rewinds that changed something: this conversation's,
   * or the project's if it has none. Undefined when there is no such step.
   */
  planUndo(steps: number): Promise<Restoration | undefined>;
  /** Takes back all that this conversation changed from the first of `promptIds` on. With none, no file changes. */
  planRewind(promptIds: string[], prompt: { text: string; at: number }): Promise<Restoration>;
}
