import type { JsonObject } from '../../../lib/json.ts';
import type { StopReason, Usage } from '../../../sdk/index.ts';

export type ScriptedBlock =
  /** A list is sent as one delta for each piece. */
  | { text: string | string[] }
  /** Reasoning. Its text is sent only if the request's `display` shows reasoning. */
  | { thinking: string }
  /** A note before a call: a thinking block from the models that write it so, and text from the others. */
  | { update: string }
  /** A string is sent as the input's raw JSON, which may be broken. */
  | { tool: string; input?: JsonObject | string }
  | { verbatim: JsonObject };

export interface ScriptedMessage {
  blocks: ScriptedBlock[];
  stop?: StopReason;
  /** The reason that a `refusal` gives. */
  explanation?: string;
  usage?: Partial<Usage>;
  /** A pause after each delta. */
  delayMs?: number;
  /** Breaks the stream after the blocks: with an error event, a dropped socket, a quiet end or silence. */
  fault?: 'error' | 'drop' | 'end' | 'stall';
}

export interface ScriptedFailure {
  status: number;
  message: string;
  headers?: Record<string, string>;
}

export type ScriptedReply = string | ScriptedBlock[] | ScriptedMessage | ScriptedFailure;

export function toMessage(reply: Exclude<ScriptedReply, ScriptedFailure>): ScriptedMessage {
  if (typeof reply === 'string') return { blocks: [{ text: reply }] };
  return Array.isArray(reply) ? { blocks: reply } : reply;
}

/** A block once it is settled how the request shows it. */
export type SentBlock = Exclude<ScriptedBlock, { update: string }>;

export interface Identifiers {
  nextCallId(): string;
  signature(thinking: string): string;
}

/** The stream events that carry one block. */
export function* blockEvents(block: SentBlock, index: number, ids: Identifiers): Generator<JsonObject> {
  const start = (content_block: JsonObject): JsonObject => ({ type: 'content_block_start', index, content_block });
  const delta = (value: JsonObject): JsonObject => ({ type: 'content_block_delta', index, delta: value });
  if ('text' in block) {
    yield start({ type: 'text', text: '' });
    for (const text of [block.text].flat()) yield delta({ type: 'text_delta', text });
  } else if ('thinking' in block) {
    yield start({ type: 'thinking', thinking: '', signature: '' });
    if (block.thinking !== '') yield delta({ type: 'thinking_delta', thinking: block.thinking });
    yield delta({ type: 'signature_delta', signature: ids.signature(block.thinking) });
  } else if ('tool' in block) {
    yield start({ type: 'tool_use', id: ids.nextCallId(), name: block.tool, input: {} });
    const json = typeof block.input === 'string' ? block.input : JSON.stringify(block.input ?? {});
    for (const [partial_json] of json.matchAll(/.{1,200}/gsu)) yield delta({ type: 'input_json_delta', partial_json });
  } else {
    yield start(block.verbatim);
  }
  yield { type: 'content_block_stop', index };
}
