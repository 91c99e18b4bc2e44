// pi-ai's events and final message, as claw's.
import type * as Library from '@earendil-works/pi-ai';
import { inBatches } from '../../../../lib/async/batches.ts';
import type { JsonObject } from '../../../../lib/json.ts';
import {
  inputTokens,
  isThinking,
  type AssistantBlock,
  type ModelInfo,
  type StopReason,
  type ToolUseBlock,
} from '../../../../sdk/index.ts';
import { INPUT_PROGRESS_CHARS, UNREADABLE_INPUT, type Charge, type ModelEvent } from '../../contract.ts';
import { costOf } from '../../cost.ts';
import { ServerError } from '../../server-error.ts';
import { addDelta } from '../deltas.ts';
import { BrokenStreamError, type Exchange } from '../protocol.ts';
import { callIdOf, closingEvents, rawEventOf } from './raw-events.ts';
import type { Transport } from './transport.ts';

/** The library reports these endings as errors. They are matched with the vendor's own word, or else the error's text. */
const ENDINGS: [RegExp, StopReason][] = [
  [
    /content_filter|^(IMAGE_)?(SAFETY|RECITATION|PROHIBITED_CONTENT)|^(BLOCKLIST|SPII|MODEL_ARMOR)|prompt blocked/,
    'refusal',
  ],
  [/^(MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL)/, 'schema_enforcement_failed'],
  [/^model_context_window_exceeded/, 'model_context_window_exceeded'],
];
/** The library's words for a stream that it could not read to its end. */
const BROKEN = /stream (ended|completed)|JSON/i;

export async function* readReply(
  events: AsyncIterable<Library.AssistantMessageEvent>,
  exchange: Exchange,
  transport: Transport,
): AsyncGenerator<ModelEvent, void> {
  const inputChars = new Map<number, number>();
  for await (const batch of inBatches(events)) {
    const converted: ModelEvent[] = [];
    let final: Library.AssistantMessage | undefined;
    for (const event of batch) {
      const raw = exchange.request.rawEvents && rawEventOf(event, exchange.model.id);
      if (raw) converted.push({ type: 'raw', event: raw });
      if (event.type === 'text_delta' || event.type === 'thinking_delta') {
        addDelta(converted, event.type, event.delta);
      } else if (event.type === 'toolcall_delta') {
        const chars = (inputChars.get(event.contentIndex) ?? 0) + event.delta.length;
        inputChars.set(event.contentIndex, chars);
        const call = event.partial.content[event.contentIndex];
        if (call?.type === 'toolCall' && chars % INPUT_PROGRESS_CHARS < event.delta.length) {
          converted.push({ type: 'input_progress', tool: call.name, chars });
        }
      } else if (event.type === 'toolcall_end') {
        converted.push({ type: 'tool_use', block: callOf(event.toolCall) });
      } else if (event.type === 'done' || event.type === 'error') {
        final = event.type === 'done' ? event.message : event.error;
      }
    }
    yield* converted;
    if (final) return yield* conclude(final, exchange, transport);
  }
}

function* conclude(
  message: Library.AssistantMessage,
  { request, model }: Exchange,
  transport: Transport,
): Generator<ModelEvent, void> {
  const charge = chargeOf(message.usage, model);
  const blocks = message.content.map(blockOf);
  // A chat message has no order, and thinking at the end of a reply would not be kept.
  const content =
    model.api === 'openai-chat' ? blocks.toSorted((a, b) => Number(isThinking(b)) - Number(isThinking(a))) : blocks;
  const stopReason = transport.error === undefined ? stopReasonOf(message) : undefined;
  if (stopReason !== undefined) {
    const refusal = stopReason === 'refusal' && { refusalReason: message.rawStopReason ?? message.errorMessage };
    const reply = { id: message.responseId ?? '', content, stopReason, ...charge, ...refusal };
    for (const event of request.rawEvents ? closingEvents(reply) : []) yield { type: 'raw', event };
    yield { type: 'reply', reply };
    return;
  }
  if (Object.values(charge.usage).some(Boolean)) yield { type: 'unfinished', ...charge };
  const { errorMessage = '' } = message;
  throw transport.error ?? transport.closingError() ?? libraryError(errorMessage);
}

function libraryError(text: string): Error {
  if (!BROKEN.test(text)) return new ServerError(undefined, text);
  return new BrokenStreamError(`The stream ended early or made no sense: ${text.slice(0, 200)}`);
}

/** Some servers report a plain stop even when the reply has calls. */
function stopReasonOf({
  stopReason,
  rawStopReason,
  errorMessage,
  content,
}: Library.AssistantMessage): StopReason | undefined {
  if (stopReason === 'length') return 'max_tokens';
  if (stopReason === 'stop' || stopReason === 'toolUse') {
    return content.some(({ type }) => type === 'toolCall') ? 'tool_use' : 'end_turn';
  }
  return ENDINGS.find(([pattern]) => pattern.test(rawStopReason ?? errorMessage ?? ''))?.[1];
}

/** OpenRouter reports what it charged, which depends on where it sent the request. Some servers report no usage. */
function chargeOf({ input, output, cacheRead, cacheWrite, cost }: Library.Usage, model: ModelInfo): Charge {
  const usage = {
    input_tokens: input,
    output_tokens: output,
    cache_creation_input_tokens: cacheWrite,
    cache_read_input_tokens: cacheRead,
  };
  const price = inputTokens(usage) > 0 ? model.price : undefined;
  return { model: model.id, usage, costUsd: cost.totalFromProvider ? cost.total : costOf(price, { usage }) };
}

function blockOf(block: Library.AssistantMessage['content'][number]): AssistantBlock {
  if (block.type === 'toolCall') return callOf(block);
  if (block.type === 'thinking')
    return { type: 'thinking', thinking: block.thinking, signature: block.thinkingSignature ?? '' };
  return { type: 'text', text: block.text, ...(block.textSignature && { replay: { signature: block.textSignature } }) };
}

/** The id may be one that other vendors refuse, such as `call_1|fc_1`. Then only its author gets it back whole. */
function callOf(call: Library.ToolCall): ToolUseBlock {
  const { id, name, arguments: input, argumentsError, thoughtSignature } = call;
  const replay = { ...(/[^\w-]/.test(id) && { id }), ...(thoughtSignature && { signature: thoughtSignature }) };
  const unreadable = argumentsError?.replace(/^.*?Received arguments:\n/s, '').slice(0, 200);
  return {
    type: 'tool_use',
    id: callIdOf(call),
    name,
    input: unreadable === undefined ? (input as JsonObject) : { [UNREADABLE_INPUT]: unreadable },
    ...(Object.keys(replay).length > 0 && { replay }),
  };
}
