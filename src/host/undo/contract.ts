import type { CheckpointsApi, Host, JsonObject, ToolManifest, Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';
import type { FileSnapshot } from './storage/snapshot.ts';

/** A change that was made somewhere else. Folders may be left out, since they follow the files in them. */
export interface FileDelta {
  /** Absolute, and in the project. */
  file: string;
  before: FileSnapshot;
  after: FileSnapshot;
}

/** Absolute paths. With any conflict, nothing was merged. A change that was there already is in neither list. */
export interface MergeResult {
  merged: string[];
  conflicts: string[];
}

export interface CheckpointOptions {
  workspace: Workspace;
  /** The folders that commands may write to, and the paths that claw must not copy. */
  boundary: () => Pick<Boundary, 'writable' | 'hiddenPaths'>;
  /** Where the next command starts. */
  shellCwd: () => string;
  conversationId: () => string;
  /** The conversation stays off the disk, so no step's label may quote it. */
  isTransient?: boolean;
  notify: Host['notify'];
}

export interface Checkpoints {
  api: CheckpointsApi;
  /** A prompt's first request is on its way. The text names its changes in an undo. */
  promptStarted(promptId: string, text: string): Promise<void>;
  /** For work between prompts. If no step is open, it opens one that lasts until the next prompt, undo or `endBackgroundStep`. */
  ensureStep(label: string): void;
  endBackgroundStep(): Promise<void>;
  /** The reason to ask about a command, if it names something for deletion or overwriting that undo has no copy of. */
  warnOfLoss(tool: ToolManifest, input: JsonObject, signal?: AbortSignal): Promise<string | undefined>;
  /** Wraps each call. Read-only ones only hold background work back. A subagent's calls may overlap. */
  track<T>(tool: ToolManifest, input: JsonObject, run: () => Promise<T>, signal?: AbortSignal): Promise<T>;
  /**
   * Merges each change with what is on disk now, as part of the open prompt's step, or else as a step named `label`. A path
   * behind a link or in `.git` is a conflict. If a write fails it rejects, and can be run again. Calls take turns.
   */
  merge(changes: FileDelta[], label: string): Promise<MergeResult>;
  promptEnded(): Promise<void>;
  /** The absolute paths of the files that were changed by the steps that have ended since the last call. */
  takeChangedFiles(): string[];
  close(): Promise<void>;
}
