import type { CheckpointsApi, Host, JsonObject, ToolManifest, Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';

export interface CheckpointOptions {
  workspace: Workspace;
  /** The folders that commands may write to, and the paths that claw must not copy. */
  boundary: () => Pick<Boundary, 'writable' | 'hiddenPaths'>;
  /** Where the next command starts. */
  shellCwd: () => string;
  conversationId: () => string;
  notify: Host['notify'];
}

export interface Checkpoints {
  api: CheckpointsApi;
  /** A prompt's first request is on its way. The text names its changes in an undo. */
  promptStarted(promptId: string, text: string): void;
  /** The reason to ask about a command, if it names something for deletion or overwriting that undo has no copy of. */
  warnOfLoss(tool: ToolManifest, input: JsonObject, signal?: AbortSignal): Promise<string | undefined>;
  /** Wraps each call. Read-only ones only hold background work back. A subagent's calls may overlap. */
  track<T>(tool: ToolManifest, input: JsonObject, run: () => Promise<T>, signal?: AbortSignal): Promise<T>;
  promptEnded(): Promise<void>;
  close(): Promise<void>;
}
