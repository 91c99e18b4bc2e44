import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createModelClient } from '../../../src/host/model/index.ts';
import { startScriptedModel } from '../../../src/host/model/scripted/server.ts';
import { scratchDir } from '../../support/stage.ts';

export const user = (text) => ({ role: 'user', content: [{ type: 'text', text }] });

/** A client with an environment built from nothing. */
export function clientWith({ env = {}, settings = {}, home = scratchDir() } = {}) {
  const workspace = { cwd: home, root: home, home, stateDir: path.join(home, '.claw'), projectStateDir: home, env };
  const settingsApi = { get: () => settings, verify: async () => ({}) };
  const client = createModelClient({ workspace, settings: settingsApi });
  onTestFinished(() => client.close());
  const stream = (request = {}, signal = new AbortController().signal) =>
    client.stream({ model: 'opus', system: [], tools: [], messages: [user('Hello')], ...request }, signal);
  async function ask(request?, signal?) {
    const events = await Array.fromAsync(stream(request, signal));
    return { events, reply: events.at(-1).reply, retries: events.filter((event) => event.type === 'retry') };
  }
  return { client, workspace, settingsApi, stream, ask };
}

export async function scripted({ env = { ANTHROPIC_API_KEY: 'key' }, settings = {}, home, ...options } = {}) {
  const model = await startScriptedModel(options);
  onTestFinished(model.close);
  return { model, ...clientWith({ env, home, settings: { baseUrl: model.url, ...settings } }) };
}

/** A loopback server that records its requests. */
export async function serve(handle, server = http.createServer()) {
  const requests = [];
  server.on('request', async (request, response) => {
    const body = (await buffer(request)).toString();
    requests.push({ url: request.url, headers: request.headers, body, socket: request.socket });
    await handle(response, requests.at(-1));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, server };
}

export const replyEvents = (text, usage = { input_tokens: 5, output_tokens: 2 }) => [
  { type: 'message_start', message: { id: 'msg_1', content: [], usage } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { input_tokens: null } },
  { type: 'message_stop' },
];

export const sse = (events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

export const sendEvents = (response, events) =>
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(sse(events));

/** A whole reply over Chat Completions. */
export const sendChat = (response, text = 'Done.', usage = { prompt_tokens: 1000, completion_tokens: 100 }) => {
  const chunks = [{ choices: [{ delta: { content: text }, finish_reason: 'stop' }] }, { choices: [], usage }];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`);
};

/** A server with Chat Completions under /v1, and these other paths. */
export const serveChat = (paths = {}) =>
  serve((response, { url }) => {
    if (url === '/v1/chat/completions') return sendChat(response);
    const answer = paths[url];
    return answer === undefined ? response.writeHead(404).end('Not Found') : response.end(JSON.stringify(answer));
  });
