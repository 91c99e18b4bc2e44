import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BrokenStreamError } from '../../../src/host/model/protocols/protocol.ts';
import { ReplyReader } from '../../../src/host/model/protocols/messages/reply-reader.ts';
import { clientWith, replyEvents, scripted, sendEvents, serve, sse } from './support.ts';

describe('a reply', () => {
  it('carries thinking, text, calls and unknown blocks', async () => {
    const { model, ask } = await scripted();
    const novel = { type: 'hologram', data: [1, 2] };
    model.play([
      { thinking: 'hm' },
      { text: ['a', 'b'] },
      { verbatim: novel },
      { tool: 'bash', input: { command: 'ls' } },
    ]);
    const { events, reply } = await ask({ model: 'haiku' });
    expect(reply).toMatchObject({ stopReason: 'tool_use', model: 'claude-haiku-5-5' });
    expect(reply.content).toEqual([
      { type: 'thinking', thinking: 'hm', signature: expect.stringMatching(/./) },
      { type: 'text', text: 'ab' },
      novel,
      { type: 'tool_use', id: expect.any(String), name: 'bash', input: { command: 'ls' } },
    ]);
    expect(events.at(-2)).toEqual({ type: 'tool_use', block: reply.content[3] });
  });

  it('takes bare line breaks and tabs in a string of an input for what they are', async () => {
    const { model, ask } = await scripted();
    model.play([{ tool: 'write_file', input: '{\n"content":\t"a \\"b\\"\n\tc\\\\\n"\n}' }]);
    expect((await ask()).reply.content[0].input).toEqual({ content: 'a "b"\n\tc\\\n' });
  });

  it('announces a call before the stream has ended', async () => {
    const { model, stream } = await scripted();
    model.play({ blocks: [{ tool: 'read_file', input: { path: 'a' } }], fault: 'stall' });
    const events = stream();
    expect((await events.next()).value).toMatchObject({ type: 'tool_use', block: { input: { path: 'a' } } });
    await events.return();
  });

  it.each(['{"path":"a","content":"fir', '[1]', 'null'])('marks the input %s as unreadable', async (input) => {
    const { model, ask } = await scripted();
    model.play({ blocks: [{ tool: 'write_file', input }], stop: 'max_tokens' });
    const { events, reply } = await ask();
    expect(reply.content[0].input).toEqual({ unreadable_input: input });
    expect(reply.stopReason).toBe('max_tokens');
    expect(events[0]).toEqual({ type: 'tool_use', block: reply.content[0] });
  });

  it('takes 1 MB of tool input', async () => {
    const { model, ask } = await scripted();
    const content = '한글 line\n'.repeat(100_000);
    model.play([{ tool: 'write_file', input: { content } }]);
    expect((await ask()).reply.content[0].input.content === content).toBe(true);
  });

  it('treats calls under end_turn as calls', async () => {
    const { model, ask } = await scripted();
    model.play({ blocks: [{ tool: 'bash' }], stop: 'end_turn' });
    expect((await ask()).reply.stopReason).toBe('tool_use');
  });

  it('keeps a count that a later event leaves null, and uses one socket for many requests', async () => {
    const server = await serve((response) => sendEvents(response, replyEvents('hi')));
    const { ask } = clientWith({ settings: { baseUrl: `${server.url}/v1/` } });
    for (let turn = 0; turn < 6; turn++) expect((await ask()).reply.usage.input_tokens).toBe(5);
    expect(server.requests[0].url).toBe('/v1/messages');
    expect(new Set(server.requests.map(({ socket }) => socket)).size).toBeLessThanOrEqual(2);
  });

  it.each([
    [{ input_tokens: 0, cache_read_input_tokens: 0 }, [5, 0]],
    [{ input_tokens: 0, cache_read_input_tokens: 5 }, [0, 5]],
  ])('counts the input once when the last event has %j', async (usage, expected) => {
    const events = replyEvents('hi').map((event) => (event.type === 'message_delta' ? { ...event, usage } : event));
    const server = await serve((response) => sendEvents(response, events));
    const { reply } = await clientWith({ settings: { baseUrl: server.url } }).ask();
    expect([reply.usage.input_tokens, reply.usage.cache_read_input_tokens]).toEqual(expected);
  });

  it('reports raw events on request', async () => {
    const server = await serve((response) => sendEvents(response, replyEvents('hi')));
    const { events } = await clientWith({ settings: { baseUrl: server.url } }).ask({ rawEvents: true });
    expect(events.filter(({ type }) => type === 'raw').map(({ event }) => event)).toEqual(replyEvents('hi'));
  });

  it('is the same however its bytes are cut and its lines end', async () => {
    const cases = [fc.string({ unit: 'grapheme' }), fc.integer({ min: 1, max: 40 }), fc.constantFrom('\n', '\r\n')];
    const property = fc.property(...cases, (text, size, newline) => {
      const bytes = Buffer.from(sse(replyEvents(text)).replaceAll('\n', newline).trimEnd());
      const reader = new ReplyReader({ id: 'opus' }, {});
      const events = [];
      for (let at = 0; at < bytes.length; at += size) events.push(...reader.read(bytes.subarray(at, at + size)));
      expect([...events, ...reader.end()].at(-1).reply.content).toEqual([{ type: 'text', text }]);
    });
    await fc.assert(property, { seed: 1 });
  });

  it('is whole or refused as broken, whichever field is missing', async () => {
    const call = [
      { type: 'content_block_start', index: 1, content_block: { type: 'tool_use', id: 'c', name: 'bash', input: {} } },
      { type: 'content_block_delta', index: 1, delta: { type: 'input_json_delta', partial_json: '{"a":1}' } },
    ];
    const events = replyEvents('hi').toSpliced(4, 0, ...call);
    const fields = fc.constantFrom(
      'message',
      'content_block',
      'delta',
      'text',
      'id',
      'name',
      'input',
      'partial_json',
      'usage',
    );
    const property = fc.property(
      fc.nat(events.length - 1),
      fields,
      fc.constantFrom(undefined, null),
      (at, field, gap) => {
        const damaged = JSON.parse(JSON.stringify(events[at], (key, value) => (key === field ? gap : value)));
        const outcome = () =>
          new ReplyReader({ id: 'opus' }, {}).read(Buffer.from(sse(events.with(at, damaged)))).at(-1).reply.content;
        const whole = [
          { type: 'text', text: 'hi' },
          { type: 'tool_use', id: 'c', name: 'bash', input: { a: 1 } },
        ];
        try {
          return isDeepStrictEqual(outcome(), whole);
        } catch (error) {
          return error instanceof BrokenStreamError;
        }
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 500 });
  });

  it('keeps each block of a gateway that gives them all one index', () => {
    const [start, , , , ...end] = replyEvents('');
    const text = { type: 'text', text: 'Whole from the start.' };
    const calls = ['a', 'b'].map((id) => ({ type: 'tool_use', id, name: 'bash', input: { id } }));
    const blocks = [
      { type: 'content_block_start', index: 0, content_block: text },
      ...calls.flatMap(({ input, ...content_block }) => [
        { type: 'content_block_start', index: 0, content_block },
        {
          type: 'content_block_delta',
          index: 0,
          delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        },
      ]),
    ];
    const events = new ReplyReader({ id: 'opus' }, {}).read(Buffer.from(sse([start, ...blocks, ...end])));
    expect(events[0].text).toEqual(text.text);
    expect(events.at(-1).reply.content).toEqual([text, ...calls]);
  });

  it('is refused as broken when it starts over', () => {
    const bytes = Buffer.from(sse([...replyEvents('first').slice(0, 3), ...replyEvents('second')]));
    expect(() => new ReplyReader({ id: 'opus' }, {}).read(bytes)).toThrow(BrokenStreamError);
  });

  it('joins the deltas of one chunk', () => {
    const [start, block, delta] = replyEvents('x');
    const events = new ReplyReader({ id: 'opus' }, {}).read(Buffer.from(sse([start, block, delta, delta, delta])));
    expect(events).toEqual([{ type: 'text_delta', text: 'xxx' }]);
  });
});

describe('cost', () => {
  const usage = {
    input_tokens: 1e6,
    output_tokens: 1e6,
    cache_creation_input_tokens: 1e6,
    cache_read_input_tokens: 1e6,
  };

  it.each([
    ['opus', '5m', 4 + 20 + 5 + 0.2],
    ['opus', '1h', 4 + 20 + 8 + 0.2],
    ['haiku', '5m', 0.5 + 2.5 + 0.625 + 0.05],
    ['claude-haiku-4-5-20251001', '5m', 1 + 5 + 1.25 + 0.1],
  ])('of %s with a %s cache counts all four kinds of token', async (name, cacheTtl, usd) => {
    const { model, ask } = await scripted();
    model.play({ blocks: [], usage });
    expect((await ask({ model: name, cacheTtl })).reply.costUsd).toBeCloseTo(usd);
  });

  it.each(['qwen3-coder', 'claude-opus-9'])('of %s is unknown', async (model) => {
    expect((await (await scripted()).ask({ model })).reply.costUsd).toBeNull();
  });

  it('counts searches, and cache writes as the server reports them', async () => {
    const counts = {
      cache_creation_input_tokens: 2e6,
      cache_creation: { ephemeral_1h_input_tokens: 1e6 },
      server_tool_use: { web_search_requests: 3 },
    };
    const server = await serve((response) => sendEvents(response, replyEvents('hi', counts)));
    const { reply } = await clientWith({ settings: { baseUrl: server.url } }).ask();
    expect(reply.costUsd).toBeCloseTo(8 + 5 + 0.03);
  });
});
