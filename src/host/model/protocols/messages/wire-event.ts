import type { Messages } from '@anthropic-ai/sdk/resources/messages';
import { isObject, type Json, type JsonObject } from '../../../../lib/json.ts';
import { ServerError } from '../../server-error.ts';

export type WireEvent = Messages.RawMessageStreamEvent | { type: 'ping' };

/** The text fields that a block or a delta of each type must have. Unknown types pass. */
const REQUIRED_TEXT = new Map([
  ['tool_use', ['id', 'name']],
  ['text_delta', ['text']],
  ['thinking_delta', ['thinking']],
  ['signature_delta', ['signature']],
  ['input_json_delta', ['partial_json']],
]);

/** Checks what would otherwise spoil the history. It runs for every delta, which is too often for a schema. */
export function isWellFormed(event: JsonObject): event is JsonObject & WireEvent {
  switch (event.type) {
    case 'content_block_delta':
      return hasItsText(event.delta);
    case 'content_block_start':
      return hasItsText(event.content_block);
    case 'message_start':
      return isObject(event.message);
    case 'message_delta':
      return isObject(event.delta);
    default:
      return true;
  }
}

function hasItsText(part: Json | undefined): boolean {
  if (!isObject(part) || typeof part.type !== 'string') return false;
  return REQUIRED_TEXT.get(part.type)?.every((field) => typeof part[field] === 'string') ?? true;
}

/** The error that an event reports. llama.cpp sends it bare, and gateways send it untyped. */
export function errorIn(name: string | undefined, event: JsonObject): ServerError | undefined {
  const isError = name === 'error' || event.type === 'error' || (event.type === undefined && event.error);
  return isError ? new ServerError(undefined, JSON.stringify(event)) : undefined;
}
