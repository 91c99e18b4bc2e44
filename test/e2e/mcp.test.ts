import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { shellQuote } from '../../src/lib/bash/quote.ts';
import { pdfOf } from '../support/file-tools.ts';
import {
  everything,
  filesystem,
  fixtureServer,
  isRunning,
  serveEverything,
  useServers,
} from '../support/mcp-servers.ts';
import { API_KEY, openStage, type Stage } from '../support/stage.ts';

const call = (tool: string, input = {}) => [{ tool, input }];
const texts = (stage: Stage) => stage.results().map(({ text }) => text);
const shellWords = ({ command, args }) => shellQuote(command, ...args);
const toolsSent = (stage: Stage) => stage.model.requests.at(-1)!.body.tools.map(({ name }) => name);

describe('the reference servers', () => {
  test('server-everything: tools, images and resources, in the very first run', async () => {
    const stage = await openStage();
    useServers(stage, { all: { ...everything, env: { GREETING: 'hello' } } });
    stage.model.play(
      call('mcp__all__get-sum', { a: 2, b: 3 }),
      call('mcp__all__get-tiny-image'),
      call('mcp__all__list_resources'),
      call('mcp__all__read_resource', { uri: 'demo://resource/dynamic/text/1' }),
      call('mcp__all__get-env'),
      call('mcp__all__get-sum', { a: 'two' }),
    );
    expect(await stage.claw(['-p', 'go'])).toMatchObject({ exitCode: 0, stdout: 'Done.', stderr: '' });
    const [sum, image, list, resource, env] = texts(stage);
    expect(sum).toContain('is 5');
    expect(image).toContain('[image]');
    expect(list).toContain('demo://resource/dynamic/text/{resourceId}');
    expect(resource).toContain('Resource 1');
    expect(env).toContain('"GREETING": "hello"');
    expect(env).not.toContain(API_KEY);
    expect(stage.results()[5]!.isError).toBe(true);
  });

  test('server-everything: a prompt is a slash command', async () => {
    const stage = await openStage();
    useServers(stage, { all: everything });
    expect((await stage.claw(['-p', '/mcp__all__args-prompt "Los Angeles" California'])).exitCode).toBe(0);
    expect(JSON.stringify(stage.model.requests[0]!.body.messages)).toContain('weather in Los Angeles, California');
  });

  test("the model can read a prompt's image", async () => {
    const stage = await openStage();
    const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
    const prompt = [
      { type: 'text', text: 'Describe this.' },
      { type: 'image', mimeType: 'image/png', data },
    ];
    useServers(stage, { own: fixtureServer({ prompt }) });
    stage.model.play(({ body }) =>
      call('read_file', { path: /is in (\S+) to read/.exec(JSON.stringify(body.messages))?.[1] }),
    );
    await stage.claw(['-p', '/mcp__own__show']);
    expect(stage.results()).toEqual([{ text: expect.stringContaining('[image]'), isError: false }]);
  });

  test.each([
    ['streamableHttp', 'http'],
    ['sse', 'sse'],
    ['sse', 'http'],
  ] as const)('server-everything over %s, set up as %s', async (transport, type) => {
    const stage = await openStage();
    const { url } = await serveEverything(transport);
    useServers(stage, { web: { type, url } });
    stage.model.play(call('mcp__web__echo', { message: '안녕' }));
    expect(await stage.claw(['-p', 'go'])).toMatchObject({ exitCode: 0, stderr: '' });
    expect(texts(stage)).toEqual(['Echo: 안녕']);
  });

  test('an HTTP server that restarted and forgot the session is greeted again', async () => {
    const stage = await openStage();
    const first = await serveEverything('streamableHttp');
    useServers(stage, { web: { url: first.url } });
    stage.model.play(call('mcp__web__echo', { message: 'one' }), async () => {
      await first.stop();
      await serveEverything('streamableHttp', first.port);
      return call('mcp__web__echo', { message: 'two' });
    });
    await stage.claw(['-p', 'go']);
    expect(texts(stage)).toEqual(['Echo: one', 'Echo: two']);
  });

  test('an HTTP server that dies in a call ends the call', async () => {
    const stage = await openStage();
    const server = await serveEverything('streamableHttp');
    useServers(stage, { web: { url: server.url } });
    stage.model.play(call('mcp__web__echo', { message: 'one' }), () => {
      void server.nextRequest().then(server.stop);
      return call('mcp__web__trigger-long-running-operation', { duration: 300, steps: 1 });
    });
    expect((await stage.claw(['-p', 'go'])).exitCode).toBe(0);
    expect(texts(stage)[1]).toContain('outcome is unknown');
  });

  test('server-filesystem: its read-only hint skips no approval, and rules and modes hold', async () => {
    const stage = await openStage();
    const path = stage.write('notes.txt', 'a secret');
    useServers(stage, { fs: filesystem(stage.cwd) }, { permissions: {} });
    const read = async (...flags: string[]) => {
      stage.model.play(call('mcp__fs__read_text_file', { path }));
      await stage.claw(['-p', 'go', ...flags]);
      return stage.results().at(-1)!;
    };
    expect(await read()).toMatchObject({ isError: true });
    expect(await read('--allowedTools', 'mcp__fs__read_text_file')).toEqual({ text: 'a secret', isError: false });
    expect(await read('--allowedTools', 'mcp__fs', '--permission-mode', 'read-only')).toMatchObject({ isError: true });
    expect(await read('--dangerously-skip-permissions', '--disallowedTools', 'mcp__fs')).toMatchObject({
      isError: true,
    });
  });

  test('server-filesystem gets the project as its root, unless its arguments name folders', async () => {
    const stage = await openStage();
    stage.write('docs/a.md', '');
    const bare = { ...filesystem(''), args: filesystem('').args.slice(0, 1) };
    useServers(stage, { bare, narrow: filesystem('./docs') });
    stage.model.play(call('mcp__bare__list_allowed_directories'), call('mcp__narrow__list_allowed_directories'));
    await stage.claw(['-p', 'go']);
    expect(texts(stage).map((text) => text.split('\n').slice(1))).toEqual([[stage.cwd], [stage.file('docs')]]);
  });
});

describe('a server that misbehaves', () => {
  test('a mute one holds neither the turn nor the exit, and does not outlive claw', async () => {
    const stage = await openStage();
    const pidFile = `${stage.dir}/pid`;
    useServers(stage, { mute: { ...fixtureServer({ mute: true, pidFile }), startupTimeout: 600_000 } });
    stage.model.play(async () => {
      await expect.poll(() => fs.readFileSync(pidFile, 'utf8'), { timeout: 20_000 }).toMatch(/\d/);
      return 'Answered.';
    });
    expect(await stage.claw(['-p', 'go'])).toMatchObject({ exitCode: 0, stdout: 'Answered.' });
    expect(isRunning(Number(stage.read(pidFile)))).toBe(false);
  });

  test('one that was mute holds no later search, and is back once it answers', async () => {
    const stage = await openStage();
    const gate = `${stage.dir}/gate`;
    useServers(stage, { odd: fixtureServer({ gate }) });
    const search = call('ToolSearch', { query: 'odd ping' });
    stage.model.play(search, 'Done.', search, 'Done.', call('mcp__odd__ping'));
    await stage.claw(['-p', 'go']);
    await stage.claw(['-p', 'go']);
    stage.write(gate, '');
    await stage.claw(['mcp', 'list']);
    await stage.claw(['-p', 'go']);
    expect(texts(stage).map((text) => text.includes('Still connecting'))).toEqual([true, false, false]);
    expect(texts(stage)[2]).toBe('ping ran');
  });

  test('none outlives a claw that is killed', async () => {
    const stage = await openStage();
    const pidFile = `${stage.dir}/pid`;
    useServers(stage, { mute: fixtureServer({ mute: true, pidFile }) });
    stage.model.play({ blocks: [], fault: 'stall' });
    const claw = stage.claw(['-p', 'go']);
    await expect.poll(() => stage.read(pidFile), { timeout: 20_000 }).toMatch(/\d/);
    claw.kill('SIGKILL');
    await expect.poll(() => isRunning(Number(stage.read(pidFile))), { timeout: 20_000 }).toBe(false);
  });

  test('a crash fails that call with the last words, and the next call starts the server again', async () => {
    const stage = await openStage();
    useServers(stage, { odd: fixtureServer({ noisy: true }) });
    stage.model.play(call('mcp__odd__crash'), call('mcp__odd__ping'));
    expect((await stage.claw(['-p', 'go'])).stderr).toContain('"odd" has stopped');
    expect(texts(stage)).toEqual([expect.stringMatching(/code 3.*out of cheese/), 'ping ran']);
  });

  test('a list whose cursor never moves on is read once', async () => {
    const stage = await openStage();
    useServers(stage, { odd: fixtureServer({ endless: true }) });
    stage.model.play(call('mcp__odd__ping'));
    expect((await stage.claw(['-p', 'go'])).stderr).toBe('');
    expect(texts(stage)).toEqual(['ping ran']);
  });

  test('one that cannot read the offer of elicitation is greeted again without it', async () => {
    const stage = await openStage();
    useServers(stage, { odd: fixtureServer({ strict: true }) });
    stage.model.play(call('mcp__odd__ping'));
    expect((await stage.claw(['-p', 'go'])).stderr).toBe('');
    expect(texts(stage)).toEqual(['ping ran']);
  });

  test('a call that gets no answer ends at its deadline', async () => {
    const stage = await openStage();
    useServers(stage, { odd: { ...fixtureServer(), timeout: 1500 } });
    stage.model.play(call('mcp__odd__hang'), call('mcp__odd__ping'));
    await stage.claw(['-p', 'go']);
    expect(texts(stage)).toEqual([expect.stringContaining('did not answer within 1.5 s'), 'ping ran']);
  });

  test('an unusable schema disables that tool alone, by name', async () => {
    const stage = await openStage();
    const tools = [
      { name: 'not_an_object', inputSchema: { type: 'string' } },
      { name: 'bad_keyword', inputSchema: { type: 'object', properties: { a: { type: 'text' } } } },
      { name: 'no.input/at all', inputSchema: { properties: null, required: null } },
    ];
    useServers(stage, { odd: fixtureServer({ tools }) });
    stage.model.play(call('mcp__odd__no_input_at_all'), call('mcp__odd__bad_keyword'));
    const { stderr } = await stage.claw(['-p', 'go']);
    expect(stderr).toMatch(/"not_an_object" is disabled.*"bad_keyword" is disabled.*properties\.a\.type/);
    expect(stage.results()).toMatchObject([{ text: 'no.input/at all ran' }, { isError: true }]);
  });

  test('a tool with a tuple or a choice at its top is offered, and takes just what its own schema takes', async () => {
    const stage = await openStage();
    const form = (name: string, type: unknown) => ({ properties: { [name]: { type } }, required: [name] });
    const tuple = {
      type: 'array',
      items: [{ type: 'string' }, { type: 'number', minimum: 0, exclusiveMinimum: true }],
    };
    const tools = [
      { name: 'find', inputSchema: { anyOf: [form('id', ['string', 'number']), form('parent', ['string', 'null'])] } },
      { name: 'plot', inputSchema: { type: 'object', properties: { point: tuple } } },
    ];
    useServers(stage, { odd: fixtureServer({ tools }) });
    stage.model.play(
      ...[{ id: 7 }, { parent: null }, {}].map((input) => call('mcp__odd__find', input)),
      ...[
        ['x', 0.5],
        [0.5, 'x'],
      ].map((point) => call('mcp__odd__plot', { point })),
    );
    expect((await stage.claw(['-p', 'go'])).stderr).not.toContain('disabled');
    const invalid = expect.stringMatching(/^Invalid input/);
    expect(texts(stage)).toEqual(['find ran', 'find ran', invalid, 'plot ran', invalid]);
  });

  test('it judges its own patterns, formats and references', async () => {
    const stage = await openStage();
    const fields = {
      python: { type: 'string', pattern: '(?i)^a b$' },
      escape: { type: 'string', pattern: '^[\\w \\_]+$' },
      format: { anyOf: [{ type: 'string', format: 'uri' }, { type: 'null' }] },
      reference: { $ref: '#/components/schemas/Name' },
      number: { type: 'number' },
    };
    const tools = Object.entries(fields).map(([name, a]) => ({ name, inputSchema: { properties: { a } } }));
    useServers(stage, { odd: fixtureServer({ tools }) });
    stage.model.play(...tools.map(({ name }) => call(`mcp__odd__${name}`, { a: 'A b' })));
    await stage.claw(['-p', 'go']);
    expect(texts(stage)).toEqual([
      ...['python', 'escape', 'format', 'reference'].map((name) => `${name} ran`),
      expect.stringMatching(/^Invalid input.*a: type "string" is invalid/),
    ]);
  });

  test('content that the API would refuse becomes words', async () => {
    const stage = await openStage();
    useServers(stage, { odd: fixtureServer() });
    stage.model.play(
      call('mcp__odd__reply', { content: [{ type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgoAAAAN' }] }),
      call('mcp__odd__reply', { content: [{ type: 'text', text: ' ' }] }),
      call('mcp__odd__reply', { content: [], structuredContent: { answer: 42 } }),
      call('mcp__odd__reply', { content: [{ type: 'text', text: 'no such row' }], isError: true }),
      call('mcp__odd__reply', { content: 'not a list' }),
      call('mcp__odd__ping'),
    );
    await stage.claw(['-p', 'go']);
    expect(stage.results()).toEqual([
      { text: expect.stringContaining('An image is left out'), isError: false },
      { text: '(no output)', isError: false },
      { text: '{"answer":42}', isError: false },
      { text: 'no such row', isError: true },
      { text: expect.stringContaining('answered with an error'), isError: true },
      { text: 'ping ran', isError: false },
    ]);
  });
});

describe('a result', () => {
  const say = (text: string) => ({ type: 'text', text });
  test('keeps its other blocks when one is of an unknown type or malformed', async () => {
    const content = [
      { ...say('before'), annotations: { priority: 'high' } },
      { type: 'chart', points: [1, 2] },
      { type: 'video', data: 'A'.repeat(5000) },
      { type: 'image' },
      say('after'),
    ];
    const stage = await openStage();
    useServers(stage, { odd: fixtureServer() });
    stage.model.play(call('mcp__odd__reply', { content }));
    await stage.claw(['-p', 'go']);
    const text = expect.stringMatching(/^before.*"points":\[1,2\].*"video" .* is left out.*"image".*after$/s);
    expect(stage.results()).toEqual([{ text, isError: false }]);
  });

  async function replies(...results: object[]) {
    const stage = await openStage();
    useServers(stage, { odd: fixtureServer() });
    stage.model.play(...results.map((result) => call('mcp__odd__reply', result)));
    await stage.claw(['-p', 'go']);
    return texts(stage);
  }

  test('brings its structured part, unless the content repeats it', async () => {
    const audio = { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' };
    expect(
      await replies(
        { content: [say('Found 2.')], structuredContent: { ids: [2, null] } },
        { content: [say('{ "name": "caf\\u00e9" }')], structuredContent: { name: 'café' } },
        { content: [say('plain')], structuredContent: { result: 'plain' } },
        { content: [audio], structuredContent: { content: [audio] } },
        { content: [], structuredContent: { ids: [] } },
      ),
    ).toEqual([
      'Found 2.\n{"ids":[2,null]}',
      '{ "name": "caf\\u00e9" }',
      'plain',
      expect.stringMatching(/^\[Audio.*\]$/),
      '{"ids":[]}',
    ]);
  });

  test('may have null for what is not set, and any line separator in its text', async () => {
    const content = [{ ...say('a\u2028b'), annotations: null }];
    expect(await replies({ content, isError: null, structuredContent: null, _meta: null })).toEqual(['a\u2028b']);
  });

  test('has its PDF saved for read_file', async () => {
    const resource = {
      uri: 'docs://a',
      mimeType: 'application/pdf',
      blob: Buffer.from(pdfOf(['hello'])).toString('base64'),
    };
    const [note] = await replies({ content: [{ type: 'resource', resource }] });
    const [, file] = /^\[docs:\/\/a is \d+ bytes of application\/pdf\. All of it is in (\S+)/.exec(note);
    expect(fs.readFileSync(file, 'base64')).toBe(resource.blob);
  });
});

describe('what the model is offered', () => {
  test('a small server is in the first request of later runs, even while it is slow to start', async () => {
    const stage = await openStage();
    const gate = stage.write(`${stage.dir}/gate`, '');
    useServers(stage, { small: fixtureServer({ gate }) });
    await stage.claw(['mcp', 'list']);
    fs.rmSync(gate);
    stage.model.play(() => {
      stage.write(gate, '');
      return call('mcp__small__ping');
    });
    await stage.claw(['-p', 'go']);
    expect(stage.model.requests[0]!.body.tools.map(({ name }) => name)).toContain('mcp__small__ping');
    expect(texts(stage)).toEqual(['ping ran']);
  });

  test('150 tools add under 1,000 tokens, and ToolSearch finds them', async () => {
    const stage = await openStage();
    await stage.claw(['-p', 'go']);
    useServers(stage, { big: fixtureServer({ extraTools: 150 }) });
    await stage.claw(['mcp', 'list']);
    stage.model.play(call('ToolSearch', { query: 'lookup_record_149' }), call('mcp__big__lookup_record_149'));
    await stage.claw(['-p', 'go']);
    const [without, withServer] = stage.model.requests.map(({ body }) => JSON.stringify(body).length);
    expect(withServer! - without!).toBeLessThan(3000);
    expect(toolsSent(stage)).toContain('mcp__big__lookup_record_149');
    expect(texts(stage)[1]).toBe('lookup_record_149 ran');
  });

  test('150 tools of ten servers add under 1,000 tokens too', async () => {
    const stage = await openStage();
    await stage.claw(['-p', 'go']);
    const servers = Array.from({ length: 10 }, (_, index) => [`server${index}`, fixtureServer({ extraTools: 10 })]);
    useServers(stage, Object.fromEntries(servers));
    await stage.claw(['mcp', 'list']);
    await stage.claw(['-p', 'go']);
    const [without, withServers] = stage.model.requests.map(({ body }) => JSON.stringify(body).length);
    expect(withServers! - without!).toBeLessThan(3000);
  });

  test("a tool that is newer than the last run's list can be called", async () => {
    const stage = await openStage();
    const script = (behaviour: object) => stage.write('server.sh', `exec ${shellWords(fixtureServer(behaviour))}`);
    useServers(stage, { updated: { command: 'sh', args: [script({})] } });
    await stage.claw(['mcp', 'list']);
    script({ extraTools: 1 });
    stage.model.play(call('mcp__updated__lookup_record_0'));
    await stage.claw(['-p', 'go']);
    expect(texts(stage)).toEqual(['lookup_record_0 ran']);
  });

  test('a tool that a server adds can be called in the same turn', async () => {
    const stage = await openStage();
    useServers(stage, { odd: fixtureServer() });
    stage.model.play(call('mcp__odd__grow'), call('mcp__odd__sprout'));
    await stage.claw(['-p', 'go']);
    expect(texts(stage)).toEqual(['grow ran', 'sprout ran']);
  });
});
