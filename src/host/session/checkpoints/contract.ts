import type { CheckpointsApi, JsonObject, ToolManifest } from '../../../sdk/index.ts';

export interface Checkpoints {
  api: CheckpointsApi;
  /** A prompt's first request is on its way. Work started here runs beside it. */
  promptStarted(promptId: string): void;
  /** Wraps each call of a tool that is not read-only. A subagent's calls may overlap. */
  track<T>(tool: ToolManifest, input: JsonObject, run: () => Promise<T>): Promise<T>;
  promptEnded(): Promise<void>;
  close(): Promise<void>;
}
