import { once } from 'node:events';
import http from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { toMessage, type ScriptedMessage } from '../../../src/host/model/scripted/reply.ts';
import { messageOf } from '../../../src/lib/errors.ts';
import { parseObject } from '../../../src/lib/json.ts';
import { describeRequest, type Api, type Vendor, type VendorOptions } from './contract.ts';
import type { VendorRequest, VendorStep } from './contract.ts';
import { PrefixCache } from './prefix-cache.ts';
import { Refusal, type Exchange, type HttpAnswer, type Protocol, type Reply } from './protocol.ts';

const LISTED_WINDOW = 200_000;

/** A server on loopback that plays a script in one protocol. */
export async function serveProtocol(api: Api, protocol: Protocol, options: VendorOptions): Promise<Vendor> {
  const { otherwise = 'Done.', contextWindow = Infinity, models = ['m'] } = options;
  const queue: VendorStep[] = [];
  const requests: VendorRequest[] = [];
  const traffic: Vendor['traffic'] = [];
  const refusals: string[] = [];
  const cache = options.cache ? new PrefixCache() : undefined;

  async function answer(incoming: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/', headers } = incoming;
    traffic.push({ method, path, headers });
    const raw = await readText(incoming);
    const receivedAt = performance.now();
    const url = new URL(path, 'http://127.0.0.1');
    const route = protocol.route(method, url);
    if (route === undefined) return send(response, protocol.notFound(method, url));
    const key = protocol.keyOf(headers, url);
    if (options.key !== undefined && key !== options.key) return send(response, protocol.wrongKey(key));
    if (route === 'models') {
      return send(response, { status: 200, body: protocol.modelList(models, options.contextWindow ?? LISTED_WINDOW) });
    }

    const body = parseObject(raw);
    if (body === undefined) throw new Error('The body is not a JSON object.');
    const exchange = protocol.accept(body, url);
    const tokens = Math.ceil(raw.length / 4);
    if (tokens > contextWindow) return send(response, exchange.overflow(tokens, contextWindow));
    const cached = Math.min(tokens, cache?.read(exchange.cacheParts) ?? 0);
    const usage = { input_tokens: tokens - cached, cache_creation_input_tokens: 0, cache_read_input_tokens: cached };
    const request = describeRequest(exchange.prompt, { key, headers, body, raw, receivedAt, usage });
    requests.push(request);

    const step = queue.shift() ?? otherwise;
    const reply = typeof step === 'function' ? await step(request) : step;
    if (typeof reply === 'object' && 'status' in reply) return send(response, protocol.failure(reply));
    const message = toMessage(reply);
    await stream(response, exchange, message, request);
    if (message.fault === 'drop') return void response.write('\n', () => response.destroy());
    if (message.fault === 'stall') return;
    options.onReply?.(request);
    response.end();
  }

  const server = http.createServer((incoming, response) => {
    answer(incoming, response).catch((error: unknown) => {
      if (!incoming.complete) return;
      const message = messageOf(error);
      refusals.push(message);
      if (response.headersSent) response.destroy();
      else send(response, error instanceof Refusal ? error.answer : protocol.failure({ status: 400, message }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}`;
  return {
    api,
    url,
    baseUrl: url + protocol.basePath,
    requests,
    traffic,
    refusals,
    play: (...steps) => void queue.push(...steps),
    close: () => server.close().closeAllConnections(),
  };
}

function send(response: http.ServerResponse, { status, headers, body }: HttpAnswer): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body, undefined, 2));
}

async function stream(
  response: http.ServerResponse,
  exchange: Exchange,
  message: ScriptedMessage,
  request: VendorRequest,
): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  const pieces = [...exchange.stream(replyOf(message, request))];
  // A write for each piece of a long reply would take longer than its reading.
  for (const piece of message.delayMs ? pieces : [pieces.join('')]) {
    if (response.destroyed) return;
    response.write(piece);
    if (message.delayMs) await sleep(message.delayMs);
  }
}

function replyOf({ blocks, stop, usage, fault }: ScriptedMessage, request: VendorRequest): Reply {
  const counts = { ...request.usage, output_tokens: 10, ...usage };
  const cached = counts.cache_read_input_tokens;
  const output = counts.output_tokens;
  return {
    blocks: blocks.map((block) => ('update' in block ? { text: block.update } : block)),
    stop: stop ?? (blocks.some((block) => 'tool' in block) ? 'tool_use' : 'end_turn'),
    tokens: {
      input: counts.input_tokens + counts.cache_creation_input_tokens + cached,
      cached,
      output,
      reasoning: blocks.some((block) => 'thinking' in block) ? Math.floor(output / 2) : 0,
    },
    ending: fault === undefined ? 'complete' : fault === 'error' ? 'error' : 'cut',
  };
}
