import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../../../lib/errors.ts';
import type { JsonObject } from '../../../lib/json.ts';
import { blocksAsSent, isHeldBack } from './display.ts';
import { unknownFieldProblem } from './known-fields.ts';
import { modelProblem } from './model-rules.ts';
import { PromptCache, type InputUsage } from './prompt-cache.ts';
import { blockEvents, toMessage, type ScriptedFailure, type ScriptedMessage, type ScriptedReply } from './reply.ts';
import {
  historyProblem,
  optionProblem,
  partsOf,
  requestBody,
  turnsOf,
  withoutMarks,
  type RequestBody,
} from './request-rules.ts';
import { checkSignatures, signatureFor } from './signatures.ts';

export interface ReceivedRequest {
  body: RequestBody;
  headers: http.IncomingHttpHeaders;
  /** `performance.now()` when the body had been read, and was not yet parsed. */
  receivedAt: number;
  /** What the request is charged. */
  usage: InputUsage;
  /** The tool results in the last message. */
  results: { text: string; isError: boolean }[];
}

export type ScriptStep = ScriptedReply | ((request: ReceivedRequest) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModel {
  /** For `ANTHROPIC_BASE_URL`. */
  url: string;
  requests: ReceivedRequest[];
  /** The reasons for each request that was refused as invalid. */
  refusals: string[];
  /** The index of each message whose thinking was dropped as stale, over all requests. */
  staleThinking: number[];
  /** Queues replies, one for each request. */
  play(...steps: ScriptStep[]): void;
  close(): void;
}

export interface ScriptedModelOptions {
  /** Answers once the queue is empty. By default with "Done." */
  otherwise?: ScriptStep;
  /** In tokens, taken as four characters each. */
  contextWindow?: number;
  /** Counts tokens as the API's prompt cache would. By default all of them are plain input. */
  cache?: boolean;
  /** Set to false for a long run, whose requests would fill the memory. */
  record?: boolean;
  /** Called just before the end of a reply is sent, so that a benchmark can leave out the server's own time. */
  onReply?(request: ReceivedRequest): void;
}

/**
 * A Messages server on loopback that plays a script, and refuses the requests that the real API refuses. Once the script
 * has stopped a reply with `refusal`, each request that still holds that turn gets the same, and takes no step.
 */
export async function startScriptedModel(options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
  const { otherwise = 'Done.', contextWindow = Infinity, record = true } = options;
  const queue: ScriptStep[] = [];
  const requests: ReceivedRequest[] = [];
  const refusals: string[] = [];
  const staleThinking: number[] = [];
  const refusedHistories: string[] = [];
  const cache = options.cache ? new PromptCache() : undefined;

  async function answer(incoming: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (!incoming.url?.includes('/messages')) return fail(response, { status: 404, message: 'Not found' });
    const raw = await readText(incoming);
    const receivedAt = performance.now();
    const body = requestBody.parse(JSON.parse(raw));
    const betas = String(incoming.headers['anthropic-beta']);
    const problem =
      unknownFieldProblem(body) ?? historyProblem(body) ?? modelProblem(body) ?? optionProblem(body, betas);
    if (problem !== undefined) throw new Error(problem);
    const { body: read, dropped } = checkSignatures(body);
    staleThinking.push(...dropped);
    const tokens = Math.ceil(raw.length / 4);
    if (tokens > contextWindow) {
      return fail(response, {
        status: 400,
        message: `prompt is too long: ${tokens} tokens > ${contextWindow} maximum`,
      });
    }
    const usage = cache?.charge(read) ?? {
      input_tokens: tokens,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
    };
    const request = { body, headers: incoming.headers, receivedAt, usage, results: resultsIn(body) };
    if (record) requests.push(request);
    if (body.max_tokens === 0) return sendNoReply(response, body, usage);
    const isRefused = refusedHistories.some((refused) => historyText(body).startsWith(refused));
    const step: ScriptStep = isRefused ? { blocks: [], stop: 'refusal' } : (queue.shift() ?? otherwise);
    const reply = typeof step === 'function' ? await step(request) : step;
    if (typeof reply === 'object' && 'status' in reply) return fail(response, reply);
    const message = toMessage(reply);
    if (message.stop === 'refusal' && !isRefused) refusedHistories.push(historyText(body));
    await stream(response, message, { body: read, betas }, usage);
    if (message.fault === 'stall') return;
    if (message.fault === 'drop') return void response.write('\n', () => response.destroy());
    options.onReply?.(request);
    response.end();
  }

  const server = http.createServer((incoming, response) => {
    answer(incoming, response).catch((error: unknown) => {
      if (!incoming.complete) return;
      refusals.push(messageOf(error));
      if (response.headersSent) response.destroy();
      else fail(response, { status: 400, message: messageOf(error) });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}`,
    requests,
    refusals,
    staleThinking,
    play: (...steps) => void queue.push(...steps),
    close: () => server.close().closeAllConnections(),
  };
}

/** The messages as text, such that a history which goes on from them starts with it. */
function historyText(body: RequestBody): string {
  return partsOf(body).history.map(withoutMarks).join('\n');
}

const resultContent = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]);

function resultsIn(body: RequestBody): ReceivedRequest['results'] {
  const results =
    turnsOf(body)
      .at(-1)
      ?.content.filter((block) => block.type === 'tool_result') ?? [];
  return results.map((block) => {
    const content = resultContent.parse(block.content ?? '');
    const text =
      typeof content === 'string' ? content : content.map((part) => part.text ?? `[${part.type}]`).join('\n');
    return { text, isError: block.is_error === true };
  });
}

function fail(response: http.ServerResponse, { status, message, headers }: ScriptedFailure): void {
  const error = { type: status === 400 ? 'invalid_request_error' : 'api_error', message };
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error }));
}

/** The answer to a request that only renews the cache. It takes no step of the script. */
function sendNoReply(response: http.ServerResponse, { model }: RequestBody, input: InputUsage): void {
  const usage = { ...input, output_tokens: 0 };
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'message', model, content: [], stop_reason: 'max_tokens', usage }));
}

async function stream(
  response: http.ServerResponse,
  reply: ScriptedMessage,
  { body, betas }: { body: RequestBody; betas: string },
  input: InputUsage,
): Promise<void> {
  const usage = { ...input, output_tokens: 10, ...reply.usage };
  // What no pause divides goes in one write, since a write for each event of a long reply takes longer than its reading.
  const queued: string[] = [];
  const send = (event: JsonObject): void =>
    void queued.push(`event: ${z.string().parse(event.type)}\ndata: ${JSON.stringify(event)}\n\n`);
  const flush = (): void => void response.write(queued.splice(0).join(''));
  const ids = { nextCallId: () => `toolu_${randomUUID()}`, signature: (text: string) => signatureFor(text, body) };

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const message = {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: [],
    usage,
  };
  send({ type: 'message_start', message });
  for (const [index, block] of blocksAsSent(reply.blocks, body, betas).entries()) {
    const waitsForEnd = isHeldBack(block, body, betas);
    const unsent: JsonObject[] = [];
    for (const event of blockEvents(block, index, ids)) {
      if (response.destroyed) return;
      unsent.push(event);
      if (!waitsForEnd || event.type !== 'content_block_delta') for (const ready of unsent.splice(0)) send(ready);
      if (!reply.delayMs || event.type !== 'content_block_delta') continue;
      flush();
      await sleep(reply.delayMs);
    }
  }
  if (reply.fault === 'error') send({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } });
  if (reply.fault === undefined) {
    const stop_reason = reply.stop ?? (reply.blocks.some((block) => 'tool' in block) ? 'tool_use' : 'end_turn');
    const stop_details =
      stop_reason === 'refusal' ? { type: 'refusal', category: null, explanation: reply.explanation ?? null } : null;
    send({ type: 'message_delta', delta: { stop_reason, stop_sequence: null, stop_details }, usage });
    send({ type: 'message_stop' });
  }
  flush();
}
