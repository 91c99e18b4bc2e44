// The bundle reads OpenAI's streams with a parser of claw's choosing, so these run the built program.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { openEditor } from '../support/editor.ts';
import { openVendorStage, TARGETS } from '../support/vendors/stage.ts';

const event = (content: string, finish_reason: string | null = null): string =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content }, finish_reason }] })}`;

/** Runs a prompt against a server of Chat Completions whose stream `send` writes. */
async function askWith(send: (response: http.ServerResponse) => unknown) {
  const server = http.createServer((request, response) => {
    if (request.method !== 'POST') response.writeHead(404).end();
    else send(response.writeHead(200, { 'content-type': 'text/event-stream' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const stage = await openVendorStage();
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  stage.settings({ maxRetries: 0, providers: { lab: { api: 'openai-chat', baseUrl } } });
  return stage.ask('lab/m', 'Hello');
}

it.each(['\n', '\r\n', '\r'])('reads a stream that comes byte by byte, with lines that end in %j', async (end) => {
  const body = [': a comment', event('größe '), event('✓', 'stop')].join(end + end);
  const run = await askWith(async (response) => {
    for (const byte of Buffer.from(body)) await sleep(1, response.write(Buffer.of(byte)));
    response.end();
  });
  expect(run).toMatchObject({ is_error: false, result: 'größe ✓' });
});

it.each([
  ['[DONE]', { is_error: false, result: 'All.' }],
  ['{"error":{"message":"Out of order"}}', { is_error: true, result: expect.stringContaining('Out of order') }],
])('stops at %s, although the server keeps the stream open', async (last, expected) => {
  const run = await askWith((response) => response.write(`${event('All.', 'stop')}\n\ndata: ${last}\n\n`));
  expect(run).toMatchObject(expected);
});

it.each(TARGETS)('joins the deltas that arrive together from $api, and loses none', async (target) => {
  const stage = await openVendorStage();
  const words = Array.from({ length: 2000 }, (_, index) => `word${index} `);
  stage.vendorOf(target).play([{ text: words }]);
  const editor = await openEditor(stage, ['--model', target.model]);
  await editor.prompt((await editor.start()).sessionId, 'Write.');
  expect(editor.said()).toBe(words.join(''));
  expect(editor.of('agent_message_chunk').length).toBeLessThan(words.length / 4);
});
