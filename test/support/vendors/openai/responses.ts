import * as z from 'zod';
import type { SentBlock } from '../../../../src/host/model/scripted/reply.ts';
import type { JsonObject } from '../../../../src/lib/json.ts';
import type { StopReason } from '../../../../src/sdk/index.ts';
import { fragments, inputText, randomHex, type Protocol, type Reply } from '../protocol.ts';
import { openAiService, OVERLOADED } from './common.ts';
import {
  parseResponsesRequest,
  responsesPrompt,
  type IssuedReasoning,
  type ResponsesRequest,
} from './responses-request.ts';

const INCOMPLETE_REASONS: Partial<Record<StopReason, string>> = {
  max_tokens: 'max_output_tokens',
  model_context_window_exceeded: 'max_output_tokens',
  refusal: 'content_filter',
};
const OVERFLOW = {
  type: 'invalid_request_error',
  code: 'context_length_exceeded',
  message: 'Your input exceeds the context window of this model. Please adjust your input and try again.',
  param: 'input',
};
const OVERLOAD = { type: 'service_unavailable_error', code: 'server_is_overloaded', message: OVERLOADED, param: null };

type StreamEvent = [type: string, fields: JsonObject];

/** An output item as it is announced, the events that fill it, and its final form. */
interface OutputItem {
  id: string;
  added: JsonObject;
  events: StreamEvent[];
  done: JsonObject;
}

/** `POST /v1/responses`. A call to a custom tool is scripted with its text, or with `{ input: text }`. */
export function openAiResponses(): Protocol {
  const issued: IssuedReasoning = new Map();
  return {
    ...openAiService('/v1/responses'),
    accept(body) {
      const request = parseResponsesRequest(body, issued);
      const { model, prompt_cache_key, reasoning, tools, instructions, input } = request;
      return {
        prompt: responsesPrompt(request, issued),
        cacheParts: [[model, prompt_cache_key, reasoning?.effort], tools, instructions, ...input],
        stream: (reply) => framed(replyEvents(reply, request, issued)),
        // A request that streams is accepted first, and then fails.
        overflow() {
          const response = newResponse(model);
          const events = framed([['created', { response }], ...failureEvents(response, OVERFLOW)]);
          return { status: 200, headers: { 'content-type': 'text/event-stream' }, body: events.join('') };
        },
      };
    },
  };
}

function framed(events: Iterable<StreamEvent>): string[] {
  return [...events].map(([name, fields], sequence_number) => {
    const type = name === 'error' ? name : `response.${name}`;
    return `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number, ...fields })}\n\n`;
  });
}

function newResponse(model: string): JsonObject {
  return {
    id: `resp_${randomHex(50)}`,
    object: 'response',
    created_at: 1_760_000_000,
    status: 'in_progress',
    error: null,
    incomplete_details: null,
    model,
    output: [],
    usage: null,
  };
}

function failureEvents(response: JsonObject, error: JsonObject): StreamEvent[] {
  const failed = { ...response, status: 'failed', error: { code: error.code, message: error.message } };
  return [
    ['error', { error }],
    ['failed', { response: failed }],
  ];
}

function* replyEvents(reply: Reply, request: ResponsesRequest, issued: IssuedReasoning): Generator<StreamEvent> {
  const response = newResponse(request.model);
  yield ['created', { response }];
  yield ['in_progress', { response }];
  const reason = INCOMPLETE_REASONS[reply.stop];
  const items = reply.blocks.map((block) => outputItem(block, reply, request, issued));
  const output: JsonObject[] = [];
  for (const [output_index, { id, added, events, done }] of items.entries()) {
    const follower = items[output_index + 1];
    const reasoning = issued.get(id);
    if (reasoning) reasoning.followerId = follower?.id;
    yield ['output_item.added', { output_index, item: { id, ...added } }];
    for (const [type, fields] of events) yield [type, { item_id: id, output_index, ...fields }];
    const item = {
      id,
      ...added,
      ...done,
      ...(!reasoning && { status: reason && !follower ? 'incomplete' : 'completed' }),
    };
    output.push(item);
    yield ['output_item.done', { output_index, item }];
  }

  if (reply.ending === 'error') yield* failureEvents(response, OVERLOAD);
  if (reply.ending !== 'complete') return;
  const { tokens } = reply;
  const usage = {
    input_tokens: tokens.input,
    input_tokens_details: { cached_tokens: tokens.cached },
    output_tokens: tokens.output,
    output_tokens_details: { reasoning_tokens: tokens.reasoning },
    total_tokens: tokens.input + tokens.output,
  };
  const status = reason ? 'incomplete' : 'completed';
  yield [status, { response: { ...response, status, incomplete_details: reason ? { reason } : null, output, usage } }];
}

function outputItem(block: SentBlock, reply: Reply, request: ResponsesRequest, issued: IssuedReasoning): OutputItem {
  if ('text' in block)
    return messageItem([block.text].flat(), reply.stop === 'tool_use' ? 'commentary' : 'final_answer');
  if ('thinking' in block) return reasoningItem(block.thinking, Boolean(request.reasoning?.summary), issued);
  if ('verbatim' in block) return { id: `item_${randomHex(50)}`, added: block.verbatim, events: [], done: {} };
  const isCustom = request.tools.some(({ type, name }) => type === 'custom' && name === block.tool);
  const [type, field, prefix] = isCustom ? ['custom_tool_call', 'input', 'ctc'] : ['function_call', 'arguments', 'fc'];
  const text = isCustom && typeof block.input === 'object' ? z.string().parse(block.input.input) : inputText(block);
  return {
    id: `${prefix}_${randomHex(50)}`,
    added: { type, status: 'in_progress', call_id: `call_${randomHex(24)}`, name: block.tool, [field]: '' },
    events: [
      ...fragments(text).map((delta): StreamEvent => [`${type}_${field}.delta`, { delta }]),
      [`${type}_${field}.done`, { [field]: text }],
    ],
    done: { [field]: text },
  };
}

function messageItem(pieces: string[], phase: string): OutputItem {
  const part = { type: 'output_text', annotations: [], logprobs: [], text: pieces.join('') };
  const at = { content_index: 0 };
  return {
    id: `msg_${randomHex(50)}`,
    added: { type: 'message', status: 'in_progress', role: 'assistant', phase, content: [] },
    events: [
      ['content_part.added', { ...at, part: { ...part, text: '' } }],
      ...pieces.map((delta): StreamEvent => ['output_text.delta', { ...at, delta }]),
      ['output_text.done', { ...at, text: part.text }],
      ['content_part.done', { ...at, part }],
    ],
    done: { content: [part] },
  };
}

function reasoningItem(text: string, isSummarized: boolean, issued: IssuedReasoning): OutputItem {
  const id = `rs_${randomHex(50)}`;
  const encrypted = `gAAAAA${randomHex(120)}`;
  issued.set(id, { text, encrypted });
  const part = { type: 'summary_text', text };
  const at = { summary_index: 0 };
  const events: StreamEvent[] = [
    ['reasoning_summary_part.added', { ...at, part: { ...part, text: '' } }],
    ...fragments(text).map((delta): StreamEvent => ['reasoning_summary_text.delta', { ...at, delta }]),
    ['reasoning_summary_text.done', { ...at, text }],
    ['reasoning_summary_part.done', { ...at, part }],
  ];
  const isShown = isSummarized && text !== '';
  return {
    id,
    // Only the finished item is sure to hold all of the encrypted content.
    added: { type: 'reasoning', summary: [], encrypted_content: encrypted.slice(0, 20) },
    events: isShown ? events : [],
    done: { summary: isShown ? [part] : [], encrypted_content: encrypted },
  };
}
