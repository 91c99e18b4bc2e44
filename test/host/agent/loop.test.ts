import { describe, expect, it } from 'vitest';
import { boundPrefix } from '../../../src/host/model/scripted/request-rules.ts';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage, type Stage } from '../../support/stage.ts';

const tools = [probeTool('ping', () => 'pong')];
const ping = [{ thinking: 'think' }, { tool: 'ping' }];
const lastSent = (stage: Stage) => JSON.stringify(stage.model.requests.at(-1).body.messages);

function expectAppendOnly({ model: { requests } }: Stage) {
  for (const [index, { body }] of requests.slice(1).entries()) {
    const earlier = requests[index].body;
    expect(boundPrefix(body, earlier.messages.length)).toBe(boundPrefix(earlier));
  }
}

describe('stop reasons', () => {
  it.each(['max_tokens', 'schema_enforcement_failed', 'model_context_window_exceeded'] as const)(
    'runs no call after %s',
    async (stop) => {
      const stage = await openStage();
      stage.model.play({ blocks: [{ tool: 'write_file', input: { path: 'half.txt', content: 'half' } }], stop });
      const { end } = await runTurn(await openSession(stage), 'Go.');
      expect(end.reason).toBe('done');
      expect(stage.exists('half.txt')).toBe(false);
      expect(stage.results()[0].text).toContain('Not run');
    },
  );

  it('does not run a call with broken JSON, although its tool needs no input', async () => {
    const stage = await openStage();
    stage.model.play([
      { tool: 'ping', input: '{"only": "some' },
      { tool: 'ping', input: '' },
    ]);
    await runTurn(await openSession(stage, { tools }), 'Go.');
    expect(stage.results().map(({ text }) => text)).toEqual([expect.stringContaining('not a JSON object'), 'pong']);
  });

  it('answers with the text beside the last call when the reply after it is empty', async () => {
    const stage = await openStage();
    stage.model.play([{ text: 'It is 42.' }, { tool: 'ping' }], [], [{ text: 'Looking.' }, { tool: 'ping' }], ping, []);
    const session = await openSession(stage, { tools });
    expect((await runTurn(session, 'Go.')).end.text).toBe('It is 42.');
    expect((await runTurn(session, 'Again.')).end.text).toBe('');
  });

  it.each([
    ['nothing', { blocks: [] }],
    ['thinking alone', { blocks: [{ thinking: 'hm' }] }],
    ['the promise of a call that is missing', { blocks: [{ text: 'I will edit it.' }], stop: 'tool_use' }],
  ])('does not take a reply of %s for the end of the task', async (_, reply) => {
    const stage = await openStage();
    stage.model.play(reply, [{ text: 'Looking.' }, { tool: 'missing' }], reply, 'Fixed.');
    expect((await runTurn(await openSession(stage, { tools }), 'Go.')).end.text).toBe('Fixed.');
  });

  it('needs no text after a structured answer', async () => {
    const stage = await openStage({ otherwise: [{ thinking: 'done' }] });
    stage.model.play([{ tool: 'StructuredOutput', input: { n: 1 } }]);
    const { stdout } = await stage.claw(['-p', 'Go.', '--json-schema', '{"type":"object"}']);
    expect(JSON.parse(stdout)).toEqual({ n: 1 });
    expect(stage.model.requests).toHaveLength(2);
  });

  it('joins a reply that was cut with its continuation', async () => {
    const stage = await openStage();
    stage.model.play(
      { blocks: [{ text: 'First half, ' }], stop: 'max_tokens' },
      { blocks: [], stop: 'pause_turn' },
      'second half.',
    );
    expect((await runTurn(await openSession(stage), 'Go.')).end.text).toBe('First half, second half.');
  });

  it('goes on after a refusal, an empty reply and one of thinking alone', async () => {
    const stage = await openStage();
    const session = await openSession(stage);
    stage.model.play({ blocks: [], stop: 'refusal' }, [], [{ thinking: 'hm' }, { text: ' \n' }]);
    const ends = [];
    for (const text of ['a', 'b', 'c', 'd']) ends.push((await runTurn(session, text)).end);
    expect(ends.map(({ reason }) => reason)).toEqual(['error', 'error', 'done', 'done']);
    expect(ends[0].stopReason).toBe('refusal');
  });
});

describe('a reply whose thinking uses up the output limit', () => {
  const cut = { blocks: [{ thinking: 'hm' }, { update: 'This was interrupted.' }], stop: 'max_tokens' } as const;

  it('is asked for once more, and then the person hears what to change', async () => {
    const stage = await openStage({ otherwise: cut });
    const { stdout, stderr, exitCode } = await stage.claw(['-p', 'Go.']);
    expect(stage.model.requests).toHaveLength(2);
    expect(lastSent(stage)).toContain('that thinking is lost');
    expect(stderr).toMatch(/asked once more.*\n.*on thinking, twice\. Lower the effort/);
    expect([stdout, exitCode]).toEqual(['', 1]);
  });

  it('may come again after progress, and is no part of the answer', async () => {
    const stage = await openStage();
    stage.model.play(cut, ping, cut, 'Fixed.');
    expect((await runTurn(await openSession(stage, { tools }), 'Go.')).end.text).toBe('Fixed.');
  });
});

describe('limits', () => {
  it('stops at --max-turns and --max-budget-usd', async () => {
    const stage = await openStage({ otherwise: { blocks: ping, usage: { output_tokens: 100_000 } } });
    const turns = await runTurn(await openSession(stage, { tools, maxTurns: 3 }), 'Go.');
    const budget = await runTurn(await openSession(stage, { tools, maxBudgetUsd: 3 }), 'Go.');
    expect(turns.end).toMatchObject({ reason: 'max_turns', requests: 3 });
    expect(budget.end).toMatchObject({ reason: 'max_budget', requests: 2 });
  });

  it.each([
    ['text', { text: 'x'.repeat(40_000) }],
    ['a call', { tool: 'ping', input: { x: 'x'.repeat(39_992) } }],
  ])('counts the output of a stream that broke after %s', async (_, block) => {
    const stage = await openStage();
    stage.model.play({ blocks: [block], usage: { input_tokens: 250_000, output_tokens: 1 }, fault: 'end' });
    const session = await openSession(stage, { settings: { maxRetries: 0 } });
    const { end } = await runTurn(session, 'Go.');
    expect(end).toMatchObject({ reason: 'error', usage: { output_tokens: 10_000 } });
    expect(session.host.conversation.status().costUsd).toBeCloseTo(1.2);
  });

  it('counts the output of an interrupted reply', async () => {
    const stage = await openStage();
    stage.model.play({ blocks: [{ text: 'x'.repeat(40_000) }], usage: { output_tokens: 1 }, fault: 'stall' });
    const session = await openSession(stage);
    const interrupt = new AbortController();
    for await (const { type } of session.prompt('Go.', interrupt.signal)) if (type === 'text_delta') interrupt.abort();
    expect(session.host.conversation.status().usage.output_tokens).toBe(10_000);
  });

  it('counts broken streams and earlier prompts towards the budget', async () => {
    const usage = { input_tokens: 500_000, output_tokens: 0 };
    const stage = await openStage({ otherwise: { blocks: [], usage, fault: 'end' } });
    stage.model.play({ blocks: [{ text: 'One.' }], usage });
    const session = await openSession(stage, { maxBudgetUsd: 3 });
    await runTurn(session, 'Go.');
    expect((await runTurn(session, 'Again.')).end).toMatchObject({ reason: 'max_budget', requests: 0, costUsd: 2 });
    expect(stage.model.requests).toHaveLength(2);
    expect(session.host.conversation.status().costUsd).toBe(4);
  });

  it.each([
    ['beside a call that works', () => [{ tool: 'ping' }, { tool: 'missing' }], 'error'],
    ['in turn with another', (n) => [{ tool: `missing${n % 2}` }], 'error'],
    ['after a new attempt each time', (n) => [{ tool: 'ping', input: { n } }, { tool: 'missing' }], 'max_turns'],
  ])('judges a failing call that is repeated %s', async (_, replyAt, reason) => {
    let n = 0;
    const stage = await openStage({ otherwise: () => replyAt(n++) });
    expect((await runTurn(await openSession(stage, { tools, maxTurns: 15 }), 'Go.')).end.reason).toBe(reason);
  });

  it('refuses a budget that it cannot keep, before any request', async () => {
    const stage = await openStage();
    const { end } = await runTurn(
      await openSession(stage, { maxBudgetUsd: 1, settings: { model: 'local-model' } }),
      'Go.',
    );
    expect(end.error).toContain('price of local-model is unknown');
    expect(stage.model.requests).toEqual([]);
  });

  it('warns and then stops a model that repeats a failing call', async () => {
    const stage = await openStage({ otherwise: [{ tool: 'read_file', input: { path: 'missing' } }] });
    const { end } = await runTurn(await openSession(stage), 'Go.');
    expect(end.error).toContain('repeated');
    expect(end.requests).toBe(6);
    expect(lastSent(stage)).toContain('another approach');
  });

  it('bounds a Stop hook that never lets go', async () => {
    const stage = await openStage();
    const plugins = [{ name: 'nag', hooks: { Stop: () => ({ block: 'run the tests' }) } }];
    const { end } = await runTurn(await openSession(stage, { plugins }), 'Go.');
    expect(end.reason).toBe('error');
    expect(end.requests).toBe(9);
  });
});

describe('what the model has been sent never changes', () => {
  it('appends a changed memory file, a new mode and a new tool, also across a resume', async () => {
    const stage = await openStage();
    stage.write('CLAUDE.md', 'Use tabs.');
    stage.model.play(ping, 'One.', ping);
    const first = await openSession(stage, { tools });
    await runTurn(first, 'Go.');
    await first.close();
    stage.write('CLAUDE.md', 'Use spaces.');
    const more = [...tools, probeTool('newcomer', () => '')];
    await runTurn(
      await openSession(stage, { tools: more, resume: true, settings: { permissionMode: 'read-only' } }),
      'Again.',
    );
    expectAppendOnly(stage);
    expect(lastSent(stage)).toMatch(/Use spaces.*read-only.*newcomer/);
  });

  it('puts steering and a note that came during a request after the reply', async () => {
    const stage = await openStage();
    const session = await openSession(stage, { tools });
    stage.model.play(() => {
      session.steer('Also do this.');
      session.host.conversation.addNote('A file changed.');
      return [{ thinking: 'think' }, { text: 'Done, I thought.' }];
    });
    await runTurn(session, 'Go.');
    expectAppendOnly(stage);
    expect(lastSent(stage)).toMatch(/I thought.*A file changed.*Also do this/);
  });

  it('keeps the text of an interrupted reply', async () => {
    const stage = await openStage();
    const session = await openSession(stage);
    stage.model.play({ blocks: [{ text: 'So far' }], fault: 'stall' });
    for await (const event of session.prompt('Go.')) if (event.type === 'text_delta') break;
    await runTurn(session, 'Again.');
    expect(lastSent(stage)).toMatch(/So far.*interrupted.*Again/);
  });

  it('leaves out thinking after a change of model', async () => {
    const stage = await openStage();
    const session = await openSession(stage, { tools });
    stage.model.play(ping);
    await runTurn(session, 'Go.');
    session.host.model.use('haiku');
    await runTurn(session, 'Again.');
    expect(lastSent(stage)).not.toContain('"thinking"');
  });

  it('gives a repeated call id a new one', async () => {
    const stage = await openStage();
    const same = {
      blocks: [{ verbatim: { type: 'tool_use', id: 'call_0', name: 'ping', input: {} } }],
      stop: 'tool_use',
    } as const;
    stage.model.play(same, same);
    await runTurn(await openSession(stage, { tools }), 'Go.');
    expect(stage.results().map(({ text }) => text)).toEqual(['pong', 'pong']);
  });
});

describe('ToolSearch', () => {
  const weather = [probeTool('forecast', () => 'sunny', { deferred: true, description: 'Tell the weather.' })];
  const search = [{ thinking: 'think' }, { tool: 'ToolSearch', input: { query: 'weather' } }];
  const listed = (stage: Stage, index: number) =>
    stage.model.requests[index].body.tools.find(({ name }) => name === 'forecast');

  it('adds the tool to the list on a server without defer_loading', async () => {
    const stage = await openStage();
    stage.model.play(search, [{ thinking: 'think' }, { tool: 'forecast' }]);
    await runTurn(await openSession(stage, { tools: weather, settings: { deferTools: false } }), 'Go.');
    expect(listed(stage, 0)).toBeUndefined();
    expect(listed(stage, 1).defer_loading).toBeUndefined();
    expect(stage.results()[1].text).toBe('sunny');
  });

  it.each([
    [0, 400, 'tools.9.custom.defer_loading: Extra inputs are not permitted'],
    [1, 400, "messages.2.content.0: Input tag 'tool_reference' does not match any of the expected tags"],
  ])('goes on without it at a gateway that refuses request %i with %i', async (at, status, message) => {
    const stage = await openStage();
    stage.model.play(...[search, [{ tool: 'forecast' }]].toSpliced(at, 0, { status, message }));
    const { end } = await runTurn(await openSession(stage, { tools: weather }), 'Go.');
    expect(end.reason).toBe('done');
    expect(stage.results().at(-1).text).toBe('sunny');
    expect(JSON.stringify(stage.model.requests.slice(at + 1))).not.toMatch(/defer_loading|tool_reference/);
  });

  it('goes on without it at a gateway that does not say what it refuses', async () => {
    const stage = await openStage({
      otherwise: ({ body }) =>
        body.tools.some((tool) => tool.defer_loading) ? { status: 422, message: 'Bad body' } : 'Fine.',
    });
    expect((await runTurn(await openSession(stage, { tools: weather }), 'Go.')).end.text).toBe('Fine.');
  });

  it('keeps the prefix on a server with it', async () => {
    const stage = await openStage();
    stage.model.play(search, [{ thinking: 'think' }, { tool: 'forecast' }]);
    await runTurn(await openSession(stage, { tools: weather }), 'Go.');
    expectAppendOnly(stage);
    expect(listed(stage, 1).defer_loading).toBe(true);
    expect(stage.results()[0].text).toBe('[tool_reference]');
  });

  it('keeps the first request under 7.5 KB', async () => {
    const stage = await openStage();
    await runTurn(await openSession(stage), 'Go.');
    expect(boundPrefix(stage.model.requests[0].body).length).toBeLessThan(7500);
  });
});

describe('a history that a server would refuse', () => {
  it.each(['ping<|channel|>commentary', '', 'x'.repeat(300)])(
    'holds no foreign id or garbled name: %#',
    async (name) => {
      const stage = await openStage();
      stage.model.play([{ verbatim: { type: 'tool_use', id: 'functions.ping:0', name, input: {} } }]);
      await runTurn(await openSession(stage, { tools }), 'Go.');
      const valid = expect.stringMatching(/^[\w-]{1,64}$/);
      expect(stage.model.requests[1].body.messages[1].content).toMatchObject([{ id: valid, name: valid }]);
      expect(stage.results()[0].text).toContain('There is no tool named');
    },
  );

  it.each([
    '`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified',
    'Invalid `data` in `redacted_thinking` block',
    'each thinking block must contain thinking',
  ])('loses its thinking after "%s"', async (message) => {
    const stage = await openStage({
      otherwise: () => (lastSent(stage).includes('"signature"') ? { status: 400, message } : 'Mended.'),
    });
    stage.model.play(ping);
    expect((await runTurn(await openSession(stage, { tools }), 'Go.')).end.text).toBe('Mended.');
  });
});
