import type { PastPrompt } from './conversation.ts';

/** Which way a change is told: as it was made, or as taking it back will change the file. */
export type Direction = 'made' | 'undo';

/** A file, a rename or a repository's history, which can be taken back by itself. */
export interface PlannedChange {
  path: string;
  /** A few words, such as `created`. */
  summary(direction: Direction): string;
  /** For history: what goes back, a line each. */
  details?: string[];
  /** The command that ran when it came about, if nothing else ties it to claw. Someone else may have made it. */
  during?: string;
  /** Whether to take it back unless the person says otherwise. */
  isSuggested: boolean;
  /** For a text file: each run of changed lines, as a hunk of a unified diff. */
  hunks(direction: Direction): string[];
}

/** A change to take back: whole, or only the hunks at some indexes. */
export interface Selection {
  change: PlannedChange;
  hunks?: number[];
}

/** A way back that is worked out, and not yet taken. */
export interface Restoration {
  /** What it takes back, such as `the prompt "fix the test"`. */
  subject: string;
  changes: PlannedChange[];
  /** The paths that someone else has changed in a way that cannot be kept apart. They go back no further than that. */
  conflicts: string[];
  /** What changed and cannot be taken back, a line each. */
  uncaptured: string[];
  /** It is what remains of an undo that was stopped. */
  isUnfinished: boolean;
  /** Where this conversation stood before the rewind that is being taken back. */
  position?: string;
  /**
   * Changes the files, as a step that can itself be undone. `position` is where that takes the conversation. If a path
   * fails, it rejects and the next undo finishes the work, unless it `skipsFailures`. Resolves to what it left, a line each.
   */
  apply(selection: Selection[], options?: { position?: string; skipsFailures?: boolean }): Promise<string[]>;
}

export interface CheckpointsApi {
  /** Counts what changes while `run` runs as the work of the current prompt, as for a hook that formats a file. */
  capture<T>(run: () => Promise<T>): Promise<T>;
  /**
   * Takes back the last `steps` prompts, undos or rewinds that changed something: this conversation's, or the project's
   * if it has none. With absolute `paths`, only what changed at those counts. Undefined when there is no such step.
   */
  planUndo(steps: number, paths?: string[]): Promise<Restoration | undefined>;
  /** Takes back all that this conversation changed from the first of `promptIds` on. With none, no file changes. */
  planRewind(promptIds: string[], prompt: { text: string; at: number }): Promise<Restoration>;
  /** What is left of the changes of these prompts, or of the last one that made any. */
  planReview(prompts?: PastPrompt[]): Promise<Restoration | undefined>;
  /** How many files each prompt changed, by its id. */
  countChangedFiles(): Promise<Map<string, number>>;
}
