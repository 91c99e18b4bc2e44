import type { JsonObject } from '../../lib/json.ts';
import type { Effort, Reply } from '../messages.ts';

export interface ModelInfo {
  /** The full name, with any alias resolved. */
  id: string;
  alias?: string;
  provider: 'anthropic' | 'bedrock' | 'vertex' | 'foundry' | 'gateway';
  contextWindow: number;
  maxOutputTokens: number;
  /** USD for a million tokens. Absent when unknown. */
  price?: { input: number; output: number; cacheRead: number };
  /** Whether the server understands `defer_loading` and `tool_reference`. */
  defersTools: boolean;
  /** Whether a change of effort can go with a message, which keeps the cache. */
  takesEffortMessages: boolean;
  /** Whether it takes `document` blocks. Local servers drop them without a word. */
  readsPdf: boolean;
  /** Whether it was trained to edit files with patches, as GPT models were. */
  writesPatches: boolean;
  /** The type of the web search server tool, where the provider has one. */
  webSearchTool?: string;
}

/** A single request apart from the conversation. Its cost counts towards the session's. */
export interface SideRequest {
  prompt: string;
  system?: string;
  model?: string;
  /** Tools that the API runs itself. */
  serverTools?: JsonObject[];
  signal: AbortSignal;
}

export interface ModelApi {
  current(): ModelInfo;
  known(): ModelInfo[];
  /** Takes a name or an alias. It holds for this session. */
  use(model: string): void;
  setEffort(effort: Effort | undefined): void;
  complete(request: SideRequest): Promise<Reply>;
}
