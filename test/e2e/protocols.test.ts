// The same scenarios on each protocol. The stage fails a test in which a server refuses a request.
import { describe, expect, it } from 'vitest';
import type { JsonObject } from '../../src/lib/json.ts';
import { openEditor } from '../support/editor.ts';
import { fixtureServer, useServers } from '../support/mcp-servers.ts';
import type { VendorOptions, VendorRequest, VendorStep } from '../support/vendors/index.ts';
import { openVendorStage, TARGETS } from '../support/vendors/stage.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const GIF = 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';
const NO_WAIT = { 'retry-after': '0.001' };
const PATIENCE = { timeout: 20_000 };

const object = (properties: JsonObject, more: JsonObject = {}) => ({ type: 'object', properties, ...more });
const STRING = { type: 'string' };
/** Shapes that MCP servers send, and that some vendor refuses. */
const AWKWARD_SCHEMAS: Record<string, JsonObject> = {
  no_properties: { type: 'object' },
  no_items: object({ list: { type: 'array' }, maybe: { type: ['array', 'null'] } }),
  old_tuple: object({ pair: { type: 'array', items: [STRING, { type: 'number' }] } }),
  new_tuple: object({ pair: { type: 'array', prefixItems: [STRING, { type: 'number' }] } }),
  root_union: { type: 'object', oneOf: [object({ id: STRING }, { required: ['id'] }), object({ slug: STRING })] },
  undeclared: object({ a: STRING }, { required: ['a', 'b'] }),
  draft_four: object({ size: { type: 'number', minimum: 0, exclusiveMinimum: true } }),
  ref_loop: object(
    { node: { $ref: '#/$defs/node' } },
    {
      $defs: {
        node: object({ next: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] } }, { required: ['next'] }),
      },
    },
  ),
  [`a.very/long name ${'x'.repeat(70)}`]: object({ kind: { const: 1 }, anything: true }),
};

const call = (tool: string, input: JsonObject | string = {}) => ({ tool, input });
const bash = (command: string) => call('bash', { command });
const read = (path: string) => call('read_file', { path });
const containing = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));
const toolNames = (request?: VendorRequest) => request?.tools.map(({ name }) => name);
const isSummaryRequest = ({ userTexts }: VendorRequest) => userTexts.at(-1)?.includes('replaced by your summary');

describe.each(TARGETS)('$api', (target) => {
  const { api, model } = target;
  const other = TARGETS.at(TARGETS.indexOf(target) - 1)!;

  async function open(options?: VendorOptions) {
    const stage = await openVendorStage(options);
    const vendor = stage.vendorOf(target);
    return { stage, vendor, requests: vendor.requests };
  }

  it('runs parallel calls, replays reasoning, reads the cache, and charges for it', async () => {
    const { stage, vendor, requests } = await open({ cache: true });
    stage.write('a.txt', 'ALPHA');
    // Gemini takes a `$ref` in a result's JSON for a reference to an attachment.
    stage.write('b.json', '{"$ref":"#/BETA"}');
    vendor.play(
      [{ thinking: 'Both files matter here.' }, { text: 'Reading.' }, read('a.txt'), read('b.json'), read('gone.txt')],
      [{ thinking: 'Now the environment.' }, bash('env > env.txt')],
      [{ thinking: 'That is all.' }, { text: ['All ', 'réad ', '✓'] }],
    );
    const run = await stage.ask(model, 'Read them.', '--effort', 'low', '--append-system-prompt', 'BE BRIEF');
    expect(run).toMatchObject({ is_error: false, result: 'All réad ✓', stderr: '' });
    const key = stage.env[target.keyVariable];
    const each = { model: model.split('/').at(-1), key, effort: 'low', system: expect.stringContaining('BE BRIEF') };
    expect(requests).toMatchObject([
      { ...each, thinking: [] },
      { ...each, thinking: ['Both files matter here.'], results: containing('ALPHA', '#/BETA', 'gone.txt') },
      { ...each, thinking: ['Both files matter here.', 'Now the environment.'] },
    ]);
    expect(stage.read('env.txt')).toContain('HOME=');
    expect(stage.read('env.txt')).not.toContain(key);
    expect(stage.loggedReplies(run.session_id).map(({ provider }) => provider)).toEqual(Array(3).fill(target.provider));

    const total = (field: keyof VendorRequest['usage']) => requests.reduce((sum, { usage }) => sum + usage[field], 0);
    const [plain, written, cached] = [
      total('input_tokens'),
      total('cache_creation_input_tokens'),
      total('cache_read_input_tokens'),
    ];
    expect(run.usage).toMatchObject({ input_tokens: plain, cache_read_input_tokens: cached, output_tokens: 30 });
    const { input, cacheRead, output } = target.price;
    expect(run.total_cost_usd).toBeCloseTo(
      ((plain + written * 1.25) * input + cached * cacheRead + 30 * output) / 1e6,
      7,
    );

    // A new process must send the same history.
    await stage.ask(model, 'And now?', '--effort', 'low', '--continue', '--append-system-prompt', 'BE BRIEF');
    for (const [index, { history, tools, usage }] of requests.slice(1).entries()) {
      const before = requests[index]!;
      expect([tools, history.slice(0, before.history.length)]).toEqual([before.tools, before.history]);
      expect(usage.cache_read_input_tokens).toBeGreaterThan((before.raw.length / 4) * 0.8);
    }
    expect(requests[3]?.thinking).toHaveLength(3);
  });

  it('sends attached images and those that a tool read, at the highest effort', async () => {
    const { stage, vendor, requests } = await open();
    stage.write('dot.png', Buffer.from(PNG, 'base64'));

    stage.write('a.txt', 'ALPHA');
    vendor.play([read('dot.png'), read('a.txt')]);
    expect(await stage.ask(model, 'Look at @dot.png', '--effort', 'max')).toMatchObject({
      result: 'Done.',
      stderr: '',
    });
    const png = { mediaType: 'image/png', data: PNG };
    expect(requests.map(({ images }) => images)).toEqual([[png], [png, png]]);
    expect(requests[1]?.results).toHaveLength(2);
    expect(requests[0]?.effort).toBe({ 'openai-responses': 'xhigh', gemini: 'high' }[String(api)] ?? 'max');
  });

  it('shows a reply as it streams, and goes on after an interrupt in a reply and in a call', async () => {
    const { stage, vendor, requests } = await open();
    const editor = await openEditor(stage, ['--model', model]);
    const { sessionId } = await editor.start();
    vendor.play({ blocks: [{ thinking: 'Where to begin?' }, { text: ['Let ', 'me'] }], fault: 'stall' }, [
      { thinking: 'A slow one.' },
      bash('echo so far; touch began; sleep 30'),
      bash('touch second'),
    ]);
    for (const hasBegun of [() => editor.said() === 'Let me', () => stage.exists('began')]) {
      const turn = editor.prompt(sessionId, 'Go.');
      await expect.poll(hasBegun, PATIENCE).toBe(true);
      await editor.agent.notify('session/cancel', { sessionId });
      expect(await turn).toMatchObject({ stopReason: 'cancelled' });
    }
    expect(editor.said('agent_thought_chunk')).toContain('Where to begin?');
    expect(await editor.prompt(sessionId, 'Again.')).toMatchObject({ stopReason: 'end_turn' });
    expect(requests).toHaveLength(3);
    expect(requests[2]?.history).toContainEqual({ kind: 'assistant', text: 'Let me' });
    expect(requests[2]?.results).toEqual([expect.stringContaining('so far'), expect.any(String)]);
    expect(stage.exists('second')).toBe(false);
  });

  it('streams the text to a script, which gets its structured answer', async () => {
    const { stage, vendor, requests } = await open();
    const answer = (output: unknown[]) => call('StructuredOutput', JSON.stringify({ output }));
    vendor.play([{ text: ['In ', 'prose.'] }], [answer([['one']])], [answer([[1], 2])]);
    const schema = { type: 'array', items: { anyOf: [{ $ref: '#' }, { type: 'integer' }] } };
    const flags = [
      '--output-format',
      'stream-json',
      '--include-partial-messages',
      '--json-schema',
      JSON.stringify(schema),
    ];
    const lines = String((await stage.claw(['-p', 'Go.', '--model', model, ...flags])).stdout).split('\n');
    expect(JSON.parse(lines.at(-1)!)).toMatchObject({ is_error: false, structured_output: [[1], 2] });
    expect(requests[2]?.results).toEqual(containing('output'));
    expect(lines.filter((line) => line.includes('"text_delta"')).slice(0, 2)).toEqual(containing('"In "', '"prose."'));
  });

  it('loads deferred tools in the middle of a turn, whatever their schemas', async () => {
    const { stage, vendor, requests } = await open();
    const tools = Object.entries(AWKWARD_SCHEMAS).map(([name, inputSchema]) => ({
      name,
      description: 'Awkward.',
      inputSchema,
    }));
    useServers(stage, { odd: fixtureServer({ tools, extraTools: 40 }) });
    const names = Object.keys(AWKWARD_SCHEMAS)
      .map((name) => `mcp__odd__${name}`)
      .slice(0, -1);
    vendor.play(
      [
        { thinking: 'I need more tools.' },
        call('ToolSearch', { query: 'select:WebFetch' }),
        call('ToolSearch', { query: `select:${names.join()}` }),
        call('ToolSearch', { query: 'very long name' }),
      ],
      ({ tools: offered }) => [
        call('mcp__odd__new_tuple', { pair: ['a', 1] }),
        call('mcp__odd__ref_loop', { node: { next: null } }),
        call(offered.find(({ name }) => name.includes('very'))?.name ?? 'not_loaded', { kind: 1 }),
      ],
    );
    const run = await stage.ask(model, 'Go.');
    expect(toolNames(requests[0])).not.toContain('WebFetch');
    expect(toolNames(requests[1])).toContain('WebFetch');
    expect(requests[2]?.results).toEqual(containing('new_tuple ran', 'ref_loop ran', 'xxx ran'));
    expect(requests[2]?.thinking).toEqual(['I need more tools.']);
    expect(names.filter((name) => !toolNames(requests[1])?.includes(name))).toEqual([]);
    expect(run).toMatchObject({ result: 'Done.', stderr: '' });
    // The model cannot call a tool whose fields it is not told.
    expect(JSON.stringify(requests[1]?.tools.find(({ name }) => name.endsWith('root_union')))).toContain('slug');
  });

  it('runs no call that was cut at the output limit or cannot be read', async () => {
    const { stage, vendor, requests } = await open();
    vendor.play(
      { blocks: [{ thinking: 'Too much thought.' }], stop: 'max_tokens' },
      { blocks: [{ thinking: 'A long one.' }, bash('touch whole')], stop: 'max_tokens' },
      { blocks: [call('bash', '{"command":"touch cut')], stop: 'max_tokens' },
      [{ thinking: 'Once more.' }, call('bash', '{"command":"touch broken')],
      [bash('touch fine')],
    );
    expect(await stage.ask(model, 'Go.')).toMatchObject({ is_error: false, result: 'Done.' });
    expect(['whole', 'cut', 'broken', 'fine'].filter(stage.exists)).toEqual(['fine']);
    expect(requests[2]?.results).toEqual(containing('output limit'));
    expect(JSON.stringify(requests[4]?.history.at(-1))).toMatch(/JSON|schema/);
  });

  it('retries after a rate limit, an overload and each kind of broken stream', async () => {
    const { stage, vendor, requests } = await open();
    const broken = (fault: 'error' | 'drop' | 'end'): VendorStep => ({
      blocks: [{ thinking: 'Lost.' }, { text: 'Lost.' }, bash(`touch ${fault}`)],
      fault,
    });
    // Each request has its own failures, so that the waits stay short.
    vendor.play(
      broken('error'),
      { status: 429, message: 'Slow down.', headers: NO_WAIT },
      { status: 503, message: 'Come back.', headers: NO_WAIT },
      [bash('echo 1')],
      broken('drop'),
      [bash('echo 2')],
      broken('end'),
    );
    const run = await stage.ask(model, 'Go.');
    expect(run).toMatchObject({ is_error: false, result: 'Done.' });
    expect(requests).toHaveLength(8);
    expect(requests[7]?.raw).not.toContain('Lost.');
    expect(['error', 'drop', 'end'].filter(stage.exists)).toEqual([]);
    expect(run.stderr).toMatch(/(overloaded|high demand).*429: Slow down.*503: Come back/is);
  });

  it('ends the turn at a refusal, without its calls or a retry, and can go on', async () => {
    const { stage, vendor, requests } = await open();
    vendor.play({ blocks: [{ thinking: 'Hm.' }, { text: 'Well' }, bash('touch refused')], stop: 'refusal' });
    expect(await stage.ask(model, 'Go.')).toMatchObject({
      is_error: true,
      result: expect.stringContaining('declined'),
    });
    expect([requests.length, stage.exists('refused')]).toEqual([1, false]);
    expect(await stage.ask(model, 'Something else.', '--continue')).toMatchObject({ result: 'Done.' });
  });

  it.each([
    ['when the context is nearly full', { contextWindow: 20_000 }, {}],
    ['when the server says that the prompt is too long', {}, { contextWindow: 16_000 }],
  ])('compacts %s', async (_, settings, options) => {
    let step = 0;
    let summaries = 0;
    const { stage, requests } = await open({
      ...options,
      otherwise(request) {
        // A model that ignores the instruction is asked again, with its tools forbidden.
        if (isSummaryRequest(request)) return ++summaries === 1 ? [read('1.txt')] : 'THE SUMMARY';
        if (request.raw.includes('THE SUMMARY') || step === 20) return 'Finished.';
        stage.write(`${++step}.txt`, `Part ${step} has some words.\n`.repeat(200));
        return [{ thinking: `Step ${step}.` }, read(`${step}.txt`)];
      },
    });
    stage.settings(settings);
    expect(await stage.ask(model, 'THE TASK')).toMatchObject({ is_error: false, result: 'Finished.' });
    expect(requests.filter(isSummaryRequest).map(({ raw }) => /:"none"/i.test(raw))).toEqual([false, true]);
    const last = requests.at(-1)!;
    expect(last.userTexts.join()).toContain('THE SUMMARY');
    expect(last.userTexts.join()).toContain('THE TASK');
    expect(last.results).toEqual(containing(`Part ${step} `));
    expect(last.raw).not.toContain('Part 1 ');
  });

  it(`runs a subagent on the same model, and one on ${other.api}`, async () => {
    const { stage, vendor, requests } = await open();
    const second = stage.vendorOf(other);
    // Work leaves a provider only for a name that has another, and a gateway's own names have none.
    const gate = { api: 'anthropic', baseUrl: stage.env.ANTHROPIC_BASE_URL, apiKeyEnv: 'ANTHROPIC_API_KEY' };
    stage.settings({ providers: { gate } });
    const cheap = other.model.includes('/') ? other.model : `gate/${other.model}`;
    stage.write('.claw/agents/cheap.md', `---\ndescription: Looks things up.\nmodel: ${cheap}\n---\nBE CHEAP`);
    const agent = (subagent_type: string) => call('Agent', { description: 'Look', prompt: 'THE TASK', subagent_type });
    vendor.play(
      [bash('true'), agent('general')],
      'FIRST REPORT',
      [{ thinking: 'Delegate.' }, agent('cheap')],
      [bash('env > parent.txt')],
    );
    second.play([{ thinking: 'Look around.' }, bash('env > child.txt')], 'SECOND REPORT');
    const run = await stage.ask(model, 'Go.', '--trust');
    expect(run).toMatchObject({ result: 'Done.', stderr: '', num_turns: 7, total_cost_usd: expect.any(Number) });
    expect(requests[1]?.userTexts.join()).toContain('THE TASK');
    expect([requests[2]?.results[1], requests[3]?.results[0]]).toEqual(containing('FIRST REPORT', 'SECOND REPORT'));
    expect(second.requests).toMatchObject([
      { system: expect.stringContaining('BE CHEAP') },
      { thinking: ['Look around.'] },
    ]);
    for (const file of ['child.txt', 'parent.txt']) {
      const names = stage.read(file).match(/^\w+(?==)/gm);
      expect(names, file).toContain('HOME');
      expect(
        names?.filter((name) => name === target.keyVariable || name === other.keyVariable),
        file,
      ).toEqual([]);
    }
  });

  it(`falls back to ${other.api} in the middle of a turn`, async () => {
    const { stage, vendor } = await open({ otherwise: { status: 503, message: 'Overloaded.', headers: NO_WAIT } });
    const second = stage.vendorOf(other);
    vendor.play([{ thinking: 'PRIVATE' }, bash('echo one'), bash('echo two')]);
    second.play([{ thinking: 'My own.' }, bash('env > env.txt')], 'From the second.');
    const run = await stage.ask(model, 'Go.', '--fallback-model', other.model);
    expect(run).toMatchObject({ result: 'From the second.', stderr: expect.stringContaining(other.model) });
    expect(second.requests).toMatchObject([
      { results: containing('one', 'two'), thinking: [] },
      { thinking: ['My own.'] },
    ]);
    const providers = stage.loggedReplies(run.session_id).map(({ provider }) => provider);
    expect(providers).toEqual([target.provider, other.provider, other.provider]);
    expect(stage.read('env.txt')).not.toContain(stage.env[other.keyVariable]);
  });

  it('works as a provider from the settings', async () => {
    const { stage } = await open();
    const lab = await stage.serve(api, 'LAB_KEY');
    const models = {
      m: { contextWindow: 64_000, maxOutputTokens: 4000, reasoning: true, price: { input: 1, output: 2 } },
    };
    stage.settings({
      providers: { lab: { api, baseUrl: lab.baseUrl, apiKeyEnv: 'LAB_KEY', headers: { 'x-team': 'blue' }, models } },
    });
    const usage = { input_tokens: 3000, output_tokens: 500 };
    lab.play(
      { blocks: [{ thinking: 'Look.' }, bash('env > env.txt')], usage },
      { blocks: [{ text: 'From the lab.' }], usage },
    );
    const run = await stage.ask('lab/m', 'Go.');
    expect(run).toMatchObject({ result: 'From the lab.', stderr: '', total_cost_usd: expect.closeTo(0.008, 7) });
    const each = { model: 'm', key: stage.env.LAB_KEY, headers: { 'x-team': 'blue' }, maxOutputTokens: 4000 };
    expect(lab.requests).toMatchObject([each, each]);
    expect(stage.read('env.txt')).not.toContain(stage.env.LAB_KEY);
    expect(stage.loggedReplies(run.session_id)).toMatchObject([{ provider: 'lab' }, { provider: 'lab' }]);
  });
});

it('changes vendor at each prompt, and gives each its own reasoning only', async () => {
  const stage = await openVendorStage();
  stage.write('dot.png', Buffer.from(PNG, 'base64'));
  const order = [...TARGETS, ...TARGETS.toReversed().slice(1)];
  let sessionId = '';
  for (const [turn, target] of order.entries()) {
    const vendor = stage.vendorOf(target);
    vendor.play(
      [{ thinking: `THOUGHT of ${target.api}` }, { text: 'Looking.' }, read('dot.png'), read(`gone-${turn}.txt`)],
      [{ thinking: `THOUGHT of ${target.api}` }, { text: `Answer ${turn}.` }],
    );
    const run = await stage.ask(target.model, `Question ${turn}.`, ...(turn > 0 ? ['--continue'] : []));
    expect(run).toMatchObject({ result: `Answer ${turn}.`, stderr: '' });
    const { history, images, raw } = vendor.requests.at(-1)!;
    const count = (kind: string) => history.filter((item) => item.kind === kind).length;
    expect([count('call'), count('result'), images.length]).toEqual([2 * turn + 2, 2 * turn + 2, turn + 1]);
    expect(raw.match(/Answer \d/g) ?? []).toHaveLength(turn);
    expect(new Set(raw.match(/(?<=THOUGHT of )[\w-]+/g))).toEqual(new Set([target.api]));
    sessionId = run.session_id;
  }
  const providers = stage.loggedReplies(sessionId).map(({ provider }) => provider);
  expect(providers).toEqual(order.flatMap(({ provider }) => [provider, provider]));
});

it.each(TARGETS.slice(1))('names the variable of a key that $provider refuses, and does not retry', async (target) => {
  const stage = await openVendorStage();
  stage.env[target.keyVariable] = 'mistyped';
  const run = await stage.ask(target.model, 'Go.');
  expect(run).toMatchObject({ is_error: true, result: expect.stringContaining(target.keyVariable) });
  expect(stage.vendorOf(target).traffic.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

it('keeps the other images when Gemini, which takes no GIF, reads one', async () => {
  const stage = await openVendorStage();
  const target = TARGETS.find(({ api }) => api === 'gemini')!;
  stage.write('dot.png', Buffer.from(PNG, 'base64'));
  stage.write('dot.gif', Buffer.from(GIF, 'base64'));
  stage.vendorOf(target).play([read('dot.gif')]);
  expect(await stage.ask(target.model, 'Look at @dot.png')).toMatchObject({ result: 'Done.' });
  expect(stage.vendorOf(target).requests[1]?.images).toContainEqual({ mediaType: 'image/png', data: PNG });
});

it("returns OpenRouter's signed reasoning, and retries its error in a stream", async () => {
  const stage = await openVendorStage();
  const router = await stage.serve('openai-chat', 'OPENROUTER_API_KEY', {
    dialect: 'openrouter',
    models: ['acme/new'],
  });
  stage.env.OPENROUTER_BASE_URL = router.baseUrl;
  router.play({ blocks: [{ text: 'Lost.' }], fault: 'error' }, [
    { thinking: 'This comes in several pieces.' },
    bash('echo hi'),
  ]);
  const run = await stage.ask('openrouter/acme/new', 'Go.', '--effort', 'low');
  // The model is in no catalog, so its price is from the server's list.
  expect(run).toMatchObject({ result: 'Done.', total_cost_usd: expect.any(Number) });
  expect(router.requests[2]).toMatchObject({
    model: 'acme/new',
    effort: 'low',
    thinking: ['This comes in several pieces.'],
  });
});

it.each([
  ['openai-chat', 'gpt-5.1'],
  ['openai-responses', 'gpt-4.1'],
  ['gemini', 'gemini-2.5-flash'],
] as const)('needs only an address for %s with %s', async (api, name) => {
  const stage = await openVendorStage();
  const lab = await stage.serve(api, 'LAB_KEY', { key: undefined, models: [name] });
  stage.settings({ providers: { lab: { api, baseUrl: lab.baseUrl } } });
  stage.write('dot.png', Buffer.from(PNG, 'base64'));
  lab.play([read('dot.png')]);
  expect(await stage.ask(`lab/${name}`, 'Go.')).toMatchObject({ result: 'Done.' });
  expect(lab.requests).toMatchObject([{ key: undefined }, { images: [{ data: PNG }] }]);
});

it('gives GPT its patch tool as free text, and shows the calls to the next vendor', async () => {
  const stage = await openVendorStage();
  const gpt = TARGETS.find(({ api }) => api === 'openai-responses')!;
  const { requests, play } = stage.vendorOf(gpt);
  const patch = '*** Begin Patch\n*** Add File: a.txt\n+"ALPHA"\n*** End Patch';
  play([{ thinking: 'A new file.' }, call('apply_patch', patch)]);
  expect(await stage.ask(gpt.model, 'Go.')).toMatchObject({ result: 'Done.', stderr: '' });
  expect(requests[0]?.tools.filter(({ schema }) => schema === undefined)).toMatchObject([{ name: 'apply_patch' }]);
  expect(requests[1]?.history).toContainEqual({ kind: 'call', name: 'apply_patch', input: patch });
  expect(stage.read('a.txt')).toBe('"ALPHA"\n');

  for (const next of [...TARGETS.filter((target) => target !== gpt), gpt]) {
    expect(await stage.ask(next.model, 'More.', '--continue')).toMatchObject({ result: 'Done.', stderr: '' });
    const request = stage.vendorOf(next).requests.at(-1);
    expect(request?.raw).toContain('Add File: a.txt');
    expect(toolNames(request)?.filter((name) => /^(apply_patch|edit_file)$/.test(name))).toEqual([
      next === gpt ? 'apply_patch' : 'edit_file',
    ]);
  }
});
