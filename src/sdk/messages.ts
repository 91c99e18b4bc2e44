import type { Json, JsonObject } from '../lib/json.ts';

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  source: { type: 'base64'; media_type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'; data: string };
}

export interface DocumentBlock {
  type: 'document';
  source: { type: 'base64'; media_type: 'application/pdf'; data: string };
}

/** What a person or a tool can show the model. */
export type ContentBlock = TextBlock | ImageBlock | DocumentBlock;

export interface ThinkingBlock {
  type: 'thinking';
  thinking: string;
  signature: string;
}

export interface ToolUseBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: JsonObject;
}

export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: (ContentBlock | { type: 'tool_reference'; tool_name: string })[];
  is_error?: boolean;
}

/** A block that claw only replays. Types that the API adds later travel the same way. */
export interface OpaqueBlock {
  type: 'redacted_thinking' | 'server_tool_use' | 'web_search_tool_result';
  [field: string]: Json;
}

/** What a vendor wants back with a text or a call, such as the signature of the reasoning behind it. */
export interface Replayed {
  replay?: { signature?: string; id?: string };
}

export type AssistantBlock = (TextBlock & Replayed) | ThinkingBlock | (ToolUseBlock & Replayed) | OpaqueBlock;

/** The protocols that claw speaks. `anthropic` is the Messages API. */
export const MODEL_APIS = ['anthropic', 'openai-responses', 'openai-chat', 'gemini'] as const;
export type ModelApiName = (typeof MODEL_APIS)[number];

export type Message =
  | {
      role: 'user';
      content: (ContentBlock | ToolResultBlock)[];
      /** The indexes of the blocks that are claw's own instructions. A protocol may send them in the system's role. */
      instructions?: readonly number[];
    }
  | {
      role: 'assistant';
      content: AssistantBlock[];
      /** The model that wrote it, unless that was over the Messages API. Only that model gets its reasoning back. */
      author?: string;
    };

export type StopReason =
  | 'end_turn'
  | 'tool_use'
  | 'max_tokens'
  | 'stop_sequence'
  | 'pause_turn'
  | 'refusal'
  | 'model_context_window_exceeded'
  | 'schema_enforcement_failed';

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

export interface Spending {
  requests: number;
  usage: Usage;
  /** Null once a request had no known price. */
  costUsd: number | null;
}

/** One complete answer of the model. */
export interface Reply {
  id: string;
  model: string;
  /** Who served the reply, and over which protocol. Logs from before claw had several name neither. */
  provider?: string;
  api?: ModelApiName;
  content: AssistantBlock[];
  /** Set where the reasoning is hidden, and the text of a thinking block is a progress update for the person. */
  thinkingIsUpdates?: boolean;
  stopReason: StopReason;
  /** Why the server refused, if it said. */
  refusalReason?: string;
  usage: Usage;
  /** Null when the model's price is unknown. */
  costUsd: number | null;
}

/** The text of some blocks, without the rest. */
export function textOf(blocks: readonly (ContentBlock | AssistantBlock | ToolResultBlock)[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

export function isThinking(block: AssistantBlock | undefined): boolean {
  return block?.type === 'thinking' || block?.type === 'redacted_thinking';
}

/** A reply as any model may be shown it. */
export function withoutReasoning(content: readonly AssistantBlock[]): AssistantBlock[] {
  return content
    .filter((block) => !isThinking(block))
    .map((block) => ('replay' in block ? withoutReplay(block) : block));
}

function withoutReplay({ replay: _replay, ...block }: AssistantBlock & Replayed): AssistantBlock {
  return block;
}

/** A tool's result for a person to read. What is not text is named, as in `[image]`. */
export function resultText(content: ContentBlock[]): string {
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
}

export const NO_SPENDING: Spending = {
  requests: 0,
  usage: { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 },
  costUsd: 0,
};

export function inputTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];
