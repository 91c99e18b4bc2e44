import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { allowAll, blocksOf, createSdkMcpServer, openProgram, tool } from '../support/agent-sdk.ts';
import { patchOf } from '../support/file-tools.ts';
import { fixtureServer } from '../support/mcp-servers.ts';
import { CLAW, openStage } from '../support/stage.ts';

const call = (name, input = {}) => [{ tool: name, input }];
const write = (file, content = 'new') => call('write_file', { path: file, content });
const bash = (command) => call('bash', { command });
const stall = { blocks: [{ text: 'Thinking it over' }], fault: 'stall' };
const STREAMED = ['--input-format', 'stream-json', '--output-format', 'stream-json'];
const failed = (program) => program.results().map(({ isError }) => isError);
const hook = (callback, more = {}) => [{ hooks: [callback], ...more }];
const specific = (hookEventName, output) => ({ hookSpecificOutput: { hookEventName, ...output } });

describe('a query', () => {
  it("gives messages with Claude Code's tool names and fields", async () => {
    const program = await openProgram();
    program.write('a.txt', 'alpha\n');
    program.model.play(
      [
        { text: 'Looking.' },
        ...call('read_file', { path: 'a.txt' }),
        ...call('grep_search', { pattern: 'al', path: '.' }),
      ],
      'It says alpha.',
    );
    const { messages, init, result, error } = await program.run();
    expect([error, program.stderr()]).toEqual([undefined, '']);
    expect(init).toMatchObject({ cwd: program.cwd, permissionMode: 'default', session_id: result.session_id });
    expect(init.tools).toEqual(expect.arrayContaining(['Bash', 'Read', 'Write', 'Edit', 'Glob', 'Grep', 'Agent']));
    expect(blocksOf(messages, 'tool_use').map(({ name, input }) => [name, input])).toEqual([
      ['Read', { file_path: program.file('a.txt') }],
      ['Grep', { pattern: 'al', path: '.' }],
    ]);
    expect(blocksOf(messages, 'tool_result')[0].content).toContain('alpha');
    expect(result).toMatchObject({ type: 'result', subtype: 'success', result: 'It says alpha.', num_turns: 2 });
  });

  it('finds claw on the PATH, and refuses what allowedTools leaves out', async () => {
    const program = await openProgram();
    fs.mkdirSync(`${program.dir}/bin`);
    fs.symlinkSync(CLAW, `${program.dir}/bin/claw`);
    program.model.play(write('a.txt'), bash('touch b.txt'));
    const { result } = await program.run({
      pathToClaudeCodeExecutable: 'claw',
      env: { ...program.env, PATH: `${program.dir}/bin:${program.env.PATH}` },
      allowedTools: ['Read', 'Bash(touch *)'],
    });
    expect([program.exists('a.txt'), program.exists('b.txt')]).toEqual([false, true]);
    expect(result.permission_denials).toMatchObject([
      { tool_name: 'Write', tool_input: { file_path: program.file('a.txt') } },
    ]);
  });

  it('takes each form of system prompt', async () => {
    const program = await openProgram();
    const systems = [];
    for (const systemPrompt of [
      'ONLY',
      ['FIRST', '__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__', 'SECOND'],
      { type: 'preset', preset: 'claude_code', append: 'ADDED' },
    ]) {
      await program.run({ systemPrompt });
      systems.push(program.model.requests.at(-1).body.system.map(({ text }) => text));
    }
    expect(systems[0][0]).toBe('ONLY');
    expect(systems[1][0]).toMatch(/^FIRST\s+SECOND$/);
    expect(systems[2].join()).toMatch(/claw.*ADDED/s);
  });

  it('gives structured output, and partial messages that add up to the whole ones', async () => {
    const program = await openProgram();
    program.model.play([{ text: ['One ', 'moment.'] }, ...write('a.txt')], call('StructuredOutput', { count: 2 }));
    const { messages, result } = await program.run({
      permissionMode: 'acceptEdits',
      includePartialMessages: true,
      outputFormat: { type: 'json_schema', schema: { type: 'object', properties: { count: { type: 'number' } } } },
    });
    expect(result.structured_output).toEqual({ count: 2 });
    const events = messages
      .slice(
        0,
        messages.findIndex(({ type }) => type === 'assistant'),
      )
      .flatMap(({ event }) => event ?? []);
    const joined = (field) => events.map(({ delta }) => delta?.[field] ?? '').join('');
    expect(joined('text')).toBe('One moment.');
    expect(events.flatMap((event) => event.content_block?.name ?? [])).toEqual(['Write']);
    expect(JSON.parse(joined('partial_json'))).toEqual(blocksOf(messages, 'tool_use')[0].input);
  });

  it('ends at maxTurns with that result', async () => {
    const program = await openProgram();
    program.model.play(call('glob_search', { pattern: '*' }));
    const { result, error } = await program.run({ maxTurns: 1 });
    expect(result).toMatchObject({ subtype: 'error_max_turns', is_error: true, terminal_reason: 'max_turns' });
    expect(error).toContain(result.errors[0]);
  });

  it('counts neither subagents nor the words after a structured output against maxTurns', async () => {
    const program = await openProgram();
    const look = call('glob_search', { pattern: '*' });
    program.model.play(
      call('Agent', { description: 'd', prompt: 'p' }),
      look,
      'Found.',
      call('StructuredOutput', { count: 2 }),
    );
    const outputFormat = { type: 'json_schema', schema: { type: 'object' } };
    const { result, error } = await program.run({ maxTurns: 2, outputFormat });
    expect([error, result.result, result.structured_output]).toEqual([undefined, '{"count":2}', { count: 2 }]);
  });

  it('is not what a script gets that has only forgotten -p', async () => {
    const { claw } = await openProgram();
    expect((await claw(['--input-format', 'stream-json', '--output-format', 'json'])).stderr).toContain('needs -p');
  });

  it('takes a flag that extraArgs sets to an empty value', async () => {
    const program = await openProgram();
    const { messages, init } = await program.run({ extraArgs: { 'replay-user-messages': '' }, tools: [] });
    expect([messages.filter(({ isReplay }) => isReplay).length, init.tools]).toEqual([1, []]);
  });

  it("sends a failure and a slash command's output as assistant messages too", async () => {
    const program = await openProgram();
    program.model.play({ status: 401, message: 'Bad key' }, 'Hello.');
    const chat = program.chat();
    const said = async (prompt) =>
      (await chat.say(prompt)).flatMap(({ type, error, message }) =>
        type === 'assistant' ? [[error, message.content[0].text]] : [],
      );
    expect(await said('Hi.')).toEqual([['authentication_failed', expect.stringContaining('Bad key')]]);
    expect(await said('Hi.')).toEqual([[undefined, 'Hello.']]);
    expect(await said('/cost')).toEqual([[undefined, expect.stringContaining('Input tokens')]]);
  });

  it.each([
    [400, 'invalid_request'],
    [404, 'model_not_found'],
    [429, 'rate_limit'],
    [500, 'server_error'],
    [529, 'overloaded'],
  ])('names a failure with the status %i as %s, in retries too', async (status, kind) => {
    const otherwise = { status, message: 'No such model.', headers: { 'retry-after': '0' } };
    const program = await openProgram(await openStage({ otherwise }));
    const { messages, result } = await program.run({ settings: { maxRetries: 1 } });
    const kinds = messages.flatMap(({ error }) => error ?? []);
    expect(kinds).toEqual(status < 429 ? [kind] : [kind, kind]);
    expect(result.terminal_reason).toBe('api_error');
  });

  it('has a result of its own for an output that never matches the schema', async () => {
    const program = await openProgram();
    const { result } = await program.run({ outputFormat: { type: 'json_schema', schema: { type: 'object' } } });
    expect([result.subtype, result.is_error]).toEqual(['error_max_structured_output_retries', true]);
  });

  it('falls back to the first model of a list', async () => {
    const overloaded = { status: 529, message: 'Overloaded', headers: { 'retry-after': '0' } };
    const otherwise = ({ body }) => (body.model.includes('opus') ? overloaded : body.model);
    const program = await openProgram(await openStage({ otherwise }));
    const { result } = await program.run({ model: 'opus', fallbackModel: 'sonnet,haiku', settings: { maxRetries: 1 } });
    expect(result.result).toMatch(/^claude-sonnet[\w-]+$/);
  });

  it('masks secrets in messages', async () => {
    const program = await openProgram();
    const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    program.write('.env', `TOKEN=${secret}\n`);
    const leak = tool('leak', 'Leaks', {}, async () => ({ content: [{ type: 'text', text: secret }] }));
    program.model.play(bash('cat .env'), call('mcp__own__leak'));
    const mcpServers = { own: createSdkMcpServer({ name: 'own', tools: [leak] }) };
    const { messages } = await program.run({ mcpServers, canUseTool: allowAll, includePartialMessages: true });
    expect(JSON.stringify(messages).match(/claw-masked|ghp_/g)).toEqual(['claw-masked', 'claw-masked']);
  });

  it('names what it does not serve', async () => {
    const program = await openProgram();
    expect((await program.run({ projectConfigRoot: program.dir })).error).toContain('--project-config-root');
    const chat = program.chat({
      thinking: { type: 'disabled' },
      toolAliases: { Bash: 'x' },
      hooks: { Setup: hook(vi.fn()) },
    });
    await expect(chat.query.setMaxThinkingTokens(5)).rejects.toThrow(
      'does not serve the request "set_max_thinking_tokens"',
    );
    expect((await chat.say([{ type: 'video' }])).at(-1).errors[0]).toContain('The user message is not valid');
    expect((await chat.say('Hello.')).at(-1).subtype).toBe('success');
    expect(program.stderr()).toMatch(/--thinking has no effect.*toolAliases has no effect.*no Setup event/s);
  });
});

describe('streaming input', () => {
  it('runs a turn for each message, and keeps a running total', async () => {
    const program = await openProgram();
    program.write('secret.txt', 'HIDDEN');
    program.model.play('One.', 'Two.');
    const chat = program.chat();
    chat.send('BACKGROUND', { shouldQuery: false });
    chat.send('First.');
    chat.send('/cost @secret.txt', { client_composed: true });
    const [first, second] = [(await chat.next()).at(-1), (await chat.next()).at(-1)];
    expect([first.result, second.result]).toEqual(['One.', 'Two.']);
    expect(second.total_cost_usd).toBeGreaterThan(first.total_cost_usd);
    expect(Object.values(second.modelUsage)[0].costUSD).toBeCloseTo(second.total_cost_usd);
    expect(program.sent()).toMatch(/BACKGROUND.*First.*One.*\/cost @secret/);
    expect(program.sent()).not.toContain('HIDDEN');
    expect(await chat.end()).toEqual([]);
  });

  it("leaves subagents out of a turn's usage, and starts the totals again after /clear", async () => {
    const program = await openProgram();
    program.model.play(call('Agent', { description: 'd', prompt: 'p' }));
    const chat = program.chat();
    const outputTokens = async (prompt) => {
      const { usage, modelUsage } = (await chat.say(prompt)).at(-1);
      return [usage.output_tokens, Object.values(modelUsage).reduce((sum, one) => sum + one.outputTokens, 0)];
    };
    expect(await outputTokens('Delegate.')).toEqual([20, 30]);
    expect(await outputTokens('/clear')).toEqual([0, 0]);
    expect(await outputTokens('Hi.')).toEqual([10, 10]);
  });

  it('keeps the known costs in the total when one model has no price', async () => {
    const program = await openProgram();
    const chat = program.chat();
    const priced = (await chat.say('One.')).at(-1);
    await chat.query.setModel('house-model');
    const { total_cost_usd, modelUsage } = (await chat.say('Two.')).at(-1);
    expect(priced.total_cost_usd).toBeGreaterThan(0);
    expect(total_cost_usd).toBe(priced.total_cost_usd);
    expect(modelUsage['house-model']).toMatchObject({ costUSD: 0, costBasis: 'unknown' });
  });

  it('loses neither pasted text nor a last message that starts no turn', async () => {
    const program = await openProgram();
    const chat = program.chat();
    await chat.say('TYPED', { pasted_content: ['FIRST', [{ type: 'text', text: 'SECOND' }]] });
    chat.send('AFTERTHOUGHT', { shouldQuery: false });
    await chat.end();
    await program.run({ continue: true });
    expect(program.sent()).toMatch(/TYPED.*FIRST.*SECOND.*AFTERTHOUGHT/);
  });

  it('is interrupted, and goes on with another model and mode', async () => {
    const program = await openProgram();
    program.model.play(stall, write('a.txt'));
    const chat = program.chat({ includePartialMessages: true });
    chat.send('Think.');
    await chat.next(({ type }) => type === 'stream_event');
    await chat.query.interrupt();
    expect((await chat.next()).at(-1).subtype).toBe('error_during_execution');
    await chat.query.setModel('haiku');
    await chat.query.setPermissionMode('acceptEdits');
    await expect(chat.query.setPermissionMode('bypassPermissions')).rejects.toThrow('allowDangerouslySkipPermissions');
    const messages = await chat.say('Write.');
    expect(messages.find(({ subtype }) => subtype === 'init').permissionMode).toBe('acceptEdits');
    expect([program.read('a.txt'), program.model.requests.at(-1).body.model]).toEqual([
      'new',
      expect.stringContaining('haiku'),
    ]);
    await chat.query.setModel();
    await chat.say('Again.');
    expect(program.model.requests.at(-1).body.model).toBe(program.model.requests[0].body.model);
    expect(await chat.end()).toEqual([]);
  });

  it('is interrupted before the session has opened, and only for the messages before that', async () => {
    const program = await openProgram();
    const user = { type: 'user', message: { content: 'Work.' } };
    const interrupt = { type: 'control_request', request_id: '1', request: { subtype: 'interrupt' } };
    const results = async (...lines) => {
      const { stdout } = await program.claw(STREAMED, { input: lines.map((line) => JSON.stringify(line)).join('\n') });
      return stdout.match(/(?<="type":"result","subtype":")\w+/g);
    };
    expect(await results(user, interrupt, user)).toEqual(['error_during_execution', 'success']);
    expect(await results(interrupt, user)).toEqual(['success']);
  });

  it('lists commands, models, agents and servers, and changes the servers', async () => {
    const program = await openProgram();
    program.write('.claude/commands/ship.md', '---\ndescription: Ship it\nargument-hint: <target>\n---\nShip $0');
    const chat = program.chat({ mcpServers: { good: fixtureServer(), bad: { command: '/no/such/server' } } });
    expect(await chat.query.supportedCommands()).toContainEqual(
      expect.objectContaining({ name: 'ship', description: 'Ship it', argumentHint: '<target>' }),
    );
    expect((await chat.query.supportedModels()).map(({ value }) => value)).toContain('sonnet');
    expect((await chat.query.supportedAgents()).map(({ name }) => name)).toContain('explore');
    const statuses = async () => (await chat.query.mcpServerStatus()).map(({ name, status }) => `${name} ${status}`);
    await expect.poll(statuses, { timeout: 30_000 }).toEqual(['good connected', 'bad failed']);
    await expect(chat.query.reconnectMcpServer('bad')).rejects.toThrow('did not connect');
    const own = createSdkMcpServer({ name: 'own', tools: [tool('ping', 'Pings', {}, async () => ({ content: [] }))] });
    expect(await chat.query.setMcpServers({ own })).toEqual({ added: ['own'], removed: [], errors: {} });
    expect(await statuses()).toEqual(['good connected', 'bad failed', 'own connected']);
    expect((await chat.query.setMcpServers({ good: fixtureServer() })).removed).toEqual(['own']);
    expect((await chat.query.setMcpServers({})).removed).toEqual(['good']);
    expect(await statuses()).toEqual(['bad failed']);
    expect((await chat.query.getContextUsage()).totalTokens).toBeGreaterThan(0);
  });
});

describe('canUseTool', () => {
  it('allows, denies and revises calls, within the deny rules', async () => {
    const program = await openProgram();
    program.model.play(write('yes'), write('no'), write('moved'), write('smuggled'), bash('touch one'));
    const canUseTool = vi.fn(async (name, input) => {
      if (name === 'Bash') return { behavior: 'allow', updatedInput: { command: 'touch two' } };
      const file = path.basename(input.file_path);
      if (file === 'no') return { behavior: 'deny', message: 'Not that file.' };
      const target = { moved: 'elsewhere', smuggled: 'guarded' }[file] ?? file;
      return { behavior: 'allow', updatedInput: { ...input, file_path: program.file(target) } };
    });
    const { messages } = await program.run({ canUseTool, disallowedTools: ['Edit(./guarded)'] });
    expect(fs.readdirSync(program.cwd).sort()).toEqual(['.git', 'elsewhere', 'two', 'yes']);
    expect(canUseTool.mock.calls[0]).toEqual([
      'Write',
      { file_path: program.file('yes'), content: 'new' },
      expect.objectContaining({ toolUseID: blocksOf(messages, 'tool_use')[0].id }),
    ]);
    expect(program.results()[1].text).toContain('Not that file.');
    expect(program.results()[3].text).toContain('denies this call');
  });

  it.each([
    [
      'several edits',
      undefined,
      call('edit_file', { edits: ['a', 'b'].map((file) => ({ path: file, old_string: 'old', new_string: 'new' })) }),
    ],
    [
      'a patch',
      'gpt-5.5',
      call('apply_patch', { input: patchOf(...['a', 'b'].map((file) => `*** Update File: ${file}\n@@\n-old\n+new`)) }),
    ],
  ])('is asked about each file of %s', async (_kind, model, edits) => {
    const program = await openProgram();
    for (const file of ['a', 'b', 'c']) program.write(file, 'old\n');
    program.model.play(edits, edits);
    const asked = [];
    async function canUseTool(name, input) {
      asked.push(`${name} ${path.basename(input.file_path)}`);
      if (asked.length === 2) return { behavior: 'deny', message: 'No.' };
      return { behavior: 'allow', updatedInput: { ...input, file_path: input.file_path.replace(/b$/, 'c') } };
    }
    await program.run({ canUseTool, model });
    expect(asked).toEqual(['Edit a', 'Edit b', 'Edit a', 'Edit b']);
    expect(['a', 'b', 'c'].map(program.read)).toEqual(['new\n', 'old\n', 'new\n']);
  });

  it("is told which calls are a subagent's, by the id that hooks get", async () => {
    const program = await openProgram();
    program.model.play(call('Agent', { description: 'd', prompt: 'p' }), write('a'), 'Written.', write('b'));
    const [canUseTool, onRequest] = [vi.fn(allowAll), vi.fn(async () => ({}))];
    const { messages } = await program.run({ canUseTool, hooks: { PermissionRequest: hook(onRequest) } });
    const ids = [blocksOf(messages, 'tool_use')[0].id, undefined];
    expect(canUseTool.mock.calls.map(([, , { agentID }]) => agentID)).toEqual(ids);
    expect(onRequest.mock.calls.map(([{ agent_id }]) => agent_id)).toEqual(ids);
  });

  it('refuses a call when it throws, and ends the turn when it interrupts', async () => {
    const program = await openProgram();
    program.model.play(write('a'), write('b'));
    const canUseTool = vi.fn(async () => ({ behavior: 'deny', message: 'Stop.', interrupt: true }));
    canUseTool.mockRejectedValueOnce(new Error('It broke.'));
    const { result } = await program.run({ canUseTool });
    expect(program.results()).toMatchObject([{ isError: true, text: expect.stringContaining('It broke.') }]);
    expect([result.subtype, program.exists('a'), program.exists('b')]).toEqual([
      'error_during_execution',
      false,
      false,
    ]);
  });

  it('has its question withdrawn by an interrupt', async () => {
    const program = await openProgram();
    program.model.play(write('a'));
    const asked = Promise.withResolvers();
    const chat = program.chat({ canUseTool: (_name, _input, { signal }) => new Promise(() => asked.resolve(signal)) });
    chat.send('Write.');
    const signal = await asked.promise;
    await chat.query.interrupt();
    await chat.next();
    expect([signal.aborted, program.exists('a')]).toEqual([true, false]);
  });

  it('applies the rules that it hands back', async () => {
    const program = await openProgram();
    program.model.play(bash('touch a'), bash('touch a'), write('b'));
    const deny = { type: 'addRules', rules: [{ toolName: 'Write' }], behavior: 'deny', destination: 'session' };
    const canUseTool = vi.fn(async (_name, _input, { suggestions }) => ({
      behavior: 'allow',
      updatedPermissions: [...suggestions, deny],
    }));
    await program.run({ canUseTool });
    expect([canUseTool.mock.calls.length, failed(program)]).toEqual([1, [false, false, true]]);
    expect(JSON.parse(program.read('.claw/settings.local.json')).permissions).toEqual({
      allow: [expect.stringContaining('Bash(touch')],
    });
  });

  it("answers the model's questions", async () => {
    const program = await openProgram();
    const questions = ['Colour?', 'Size?'].map((question) => ({
      question,
      header: 'Pick',
      options: [{ label: 'A' }, { label: 'B' }],
    }));
    program.model.play(call('AskUserQuestion', { questions }));
    const canUseTool = vi.fn(async (_name, input) => ({
      behavior: 'allow',
      updatedInput: { ...input, answers: { 'Size?': 'B', 'Colour?': 'Teal' } },
    }));
    await program.run({ canUseTool });
    expect(canUseTool.mock.calls.map((asked) => asked.slice(0, 2))).toEqual([['AskUserQuestion', { questions }]]);
    expect(program.results()[0].text).toBe('Q: Colour?\nA: Teal\n\nQ: Size?\nA: B');
  });

  it('approves a plan, and is then asked about the changes', async () => {
    const program = await openProgram();
    const plan = call('ExitPlanMode', { plan: 'Write a.' });
    program.model.play(write('early'), plan, plan, write('a'));
    const canUseTool = vi.fn(allowAll).mockResolvedValueOnce({ behavior: 'deny', message: 'Say more.' });
    await program.run({ canUseTool, permissionMode: 'plan' });
    expect(canUseTool.mock.calls.map(([name, { plan }]) => plan ?? name)).toEqual(['Write a.', 'Write a.', 'Write']);
    expect(program.results()[1].text).toContain('Say more.');
    expect([program.exists('early'), program.exists('a')]).toEqual([false, true]);
  });

  it("cannot lift the user's read-only mode by allowing everything", async () => {
    const program = await openProgram();
    program.write('../home/.claw/settings.json', { permissionMode: 'read-only' });
    program.model.play(call('ExitPlanMode', { plan: 'Write a.' }), write('a'));
    const hooks = { PreToolUse: hook(async () => specific('PreToolUse', { permissionDecision: 'allow' })) };
    await program.run({ canUseTool: allowAll, hooks, settingSources: [] });
    expect([failed(program), program.exists('a')]).toEqual([[true, true], false]);
  });

  it("cannot lift the user's read-only mode with an answer that sets another", async () => {
    const program = await openProgram();
    program.write('../home/.claw/settings.json', { permissionMode: 'read-only', permissions: { ask: ['Glob'] } });
    program.model.play(call('glob_search', { pattern: '*' }), write('a'));
    const updatedPermissions = [{ type: 'setMode', mode: 'acceptEdits', destination: 'session' }];
    await program.run({ canUseTool: async () => ({ behavior: 'allow', updatedPermissions }) });
    expect(program.results()[0].text).toContain('cannot lift a read-only mode');
    expect(program.exists('a')).toBe(false);
  });

  it('is not asked in dontAsk mode, until the mode changes', async () => {
    const program = await openProgram();
    program.model.play(write('a'), 'Refused.', write('b'));
    const chat = program.chat({ canUseTool: allowAll, permissionMode: 'dontAsk' });
    await chat.say('Write.');
    await chat.query.setPermissionMode('default');
    await chat.say('Write.');
    expect([program.exists('a'), program.exists('b')]).toEqual([false, true]);
  });
});

describe('hooks', () => {
  it('see each event, and block, revise and add to the work', async () => {
    const program = await openProgram();
    program.model.play(write('.env'), write('a'), bash('echo PRIVATE'), bash('exit 3'), 'Done.', 'Now done.');
    const seen = [];
    const on = (answer = () => ({}), more = {}) =>
      hook(async (input, id) => (seen.push({ ...input, id }), answer(input)), more);
    const hooks = {
      SessionStart: on(),
      UserPromptSubmit: on(() => specific('UserPromptSubmit', { additionalContext: 'CONTEXT' })),
      PreToolUse: on(
        ({ tool_input }) =>
          specific(
            'PreToolUse',
            tool_input.file_path.endsWith('.env')
              ? { permissionDecision: 'deny', permissionDecisionReason: 'Keep out.' }
              : { permissionDecision: 'allow', updatedInput: { ...tool_input, content: 'revised' } },
          ),
        { matcher: 'Write|Edit' },
      ),
      PostToolUse: on(
        ({ tool_response }) => specific('PostToolUse', { updatedToolOutput: { ...tool_response, stdout: 'redacted' } }),
        { matcher: 'Bash' },
      ),
      PostToolUseFailure: on(),
      Stop: on(({ stop_hook_active }) => (stop_hook_active ? {} : { decision: 'block', reason: 'GO ON' })),
    };
    const { result, messages } = await program.run({ hooks, allowedTools: ['Bash'] });
    expect(seen.map((input) => input.hook_event_name).join(' ')).toBe(
      'SessionStart UserPromptSubmit PreToolUse PreToolUse PostToolUse PostToolUseFailure Stop Stop',
    );
    expect(seen[2]).toMatchObject({
      tool_name: 'Write',
      session_id: result.session_id,
      id: blocksOf(messages, 'tool_use')[0].id,
    });
    expect([program.exists('.env'), program.read('a'), result.result]).toEqual([false, 'revised', 'Now done.']);
    expect(program.results()[2].text).toBe('redacted');
    expect(program.sent()).toMatch(/CONTEXT.*Keep out.*GO ON/);
    expect(fs.readFileSync(seen.at(-1).transcript_path, 'utf8')).toContain('Now done.');
  });

  it.each([
    ['UserPromptSubmit', { decision: 'block', reason: 'ENOUGH' }, 0],
    ['UserPromptSubmit', { continue: false, stopReason: 'ENOUGH' }, 0],
    ['PreToolUse', { continue: false, stopReason: 'ENOUGH' }, 1],
    ['PostToolUse', { continue: false, stopReason: 'ENOUGH' }, 1],
  ])('end the turn at %s with %j, and the query does not fail', async (event, answer, requests) => {
    const program = await openProgram();
    program.model.play(call('glob_search', { pattern: '*' }));
    const { result, error } = await program.run({ hooks: { [event]: hook(async () => answer) } });
    expect([error, program.model.requests.length]).toEqual([undefined, requests]);
    expect(result).toMatchObject({
      subtype: 'success',
      terminal_reason: 'hook_stopped',
      result: expect.stringContaining('ENOUGH'),
    });
  });

  it('answer an approval, and block a call when they fail or take too long', async () => {
    const program = await openProgram();
    program.model.play(write('thrown'), write('slow'), write('approved'));
    const guard = vi.fn(async () => ({}));
    guard.mockRejectedValueOnce(new Error('It broke.')).mockReturnValueOnce(new Promise(() => {}));
    const PermissionRequest = hook(async () => specific('PermissionRequest', { decision: { behavior: 'allow' } }));
    await program.run({ hooks: { PreToolUse: hook(guard, { timeout: 2 }), PermissionRequest } });
    expect(fs.readdirSync(program.cwd).sort()).toEqual(['.git', 'approved']);
  });
});

describe("the program's own tools and agents", () => {
  it('runs in-process MCP tools', async () => {
    const program = await openProgram();
    const text = (words, more = {}) => ({ content: [{ type: 'text', text: words }], ...more });
    const calc = createSdkMcpServer({
      name: 'calc',
      tools: [
        tool('add', 'Adds', { a: z.number(), b: z.number() }, async ({ a, b }) => text(`${a + b}`)),
        tool('fail', 'Fails', {}, async () => text('Out of order.', { isError: true })),
        tool('wipe', 'Wipes', {}, async () => text('Wiped.')),
      ],
    });
    program.model.play(call('mcp__calc__add', { a: 2, b: 3 }), call('mcp__calc__fail'), call('mcp__calc__wipe'));
    const { init, messages } = await program.run({
      mcpServers: { calc },
      allowedTools: ['mcp__calc__add', 'mcp__calc__fail'],
    });
    expect(blocksOf(messages, 'tool_result')[0].content).toEqual([{ type: 'text', text: '5' }]);
    expect(init.mcp_servers).toEqual([{ name: 'calc', status: 'connected' }]);
    expect(program.model.requests[0].body.tools.map(({ name }) => name)).toContain('mcp__calc__add');
    expect(program.results()).toMatchObject([
      { text: '5' },
      { text: 'Out of order.', isError: true },
      { isError: true },
    ]);
  });

  it('tells canUseTool whether an MCP tool is its own', async () => {
    const program = await openProgram();
    const own = createSdkMcpServer({ name: 'own', tools: [tool('ping', 'Pings', {}, async () => ({ content: [] }))] });
    program.model.play(call('mcp__own__ping'), call('mcp__other__ping'), write('a'));
    const canUseTool = vi.fn(allowAll);
    await program.run({ canUseTool, mcpServers: { own, other: fixtureServer() } });
    expect(canUseTool.mock.calls.map(([, , { mcpServer }]) => mcpServer)).toEqual([
      { name: 'own', source: 'sdk' },
      { name: 'other', source: 'dynamic' },
      undefined,
    ]);
  });

  it('reaches an in-process server that only --mcp-config names, as the Python SDK has it', async () => {
    const program = await openProgram();
    const input = new PassThrough();
    input.write(
      `${JSON.stringify({ type: 'control_request', request_id: '1', request: { subtype: 'initialize' } })}\n`,
    );
    const config = JSON.stringify({ mcpServers: { own: { type: 'sdk', name: 'own' } } });
    const claw = program.claw([...STREAMED, '--mcp-config', config], { input });
    const requests = [];
    for await (const line of claw) {
      const { request } = JSON.parse(line);
      if (request !== undefined && requests.push(request)) input.end();
    }
    expect(requests[0]).toMatchObject({
      subtype: 'mcp_message',
      server_name: 'own',
      message: { method: 'initialize' },
    });
  });

  it('holds in-process tools to the deny rules in every mode', async () => {
    const program = await openProgram();
    program.write('../home/.claw/settings.json', { permissions: { deny: ['mcp__own__wipe'] } });
    const wipe = vi.fn();
    program.model.play(call('mcp__own__wipe'));
    await program.run({
      mcpServers: { own: createSdkMcpServer({ name: 'own', tools: [tool('wipe', 'Wipes', {}, wipe)] }) },
      allowedTools: ['mcp__own__wipe'],
      permissionMode: 'bypassPermissions',
      settingSources: [],
    });
    expect([failed(program), wipe.mock.calls]).toEqual([[true], []]);
  });

  it("keeps the program's tools when it turns the built-in ones off", async () => {
    const program = await openProgram();
    const own = createSdkMcpServer({ name: 'own', tools: [tool('ping', 'Pings', {}, async () => ({ content: [] }))] });
    expect((await program.run({ mcpServers: { own }, tools: [] })).init.tools).toEqual(['mcp__own__ping']);
  });

  it('runs agents with their prompt, tools and model', async () => {
    const program = await openProgram();
    const agents = { critic: { description: 'Reviews', prompt: 'BE HARSH', tools: ['Glob'], model: 'haiku' } };
    program.model.play(
      call('Agent', { description: 'd', prompt: 'p', subagent_type: 'critic' }),
      call('glob_search', { pattern: '*' }),
      'Poor.',
    );
    const { messages } = await program.run({ agents });
    const [started, inner] = messages.filter(({ type }) => type === 'assistant');
    expect(started.message.content[0].name).toBe('Agent');
    expect(inner).toMatchObject({
      parent_tool_use_id: started.message.content[0].id,
      message: { content: [{ name: 'Glob' }] },
    });
    await program.run({ agents, agent: 'critic' });
    for (const { body } of [program.model.requests[1], program.model.requests.at(-1)]) {
      expect([body.model, JSON.stringify(body)]).toEqual([
        expect.stringContaining('haiku'),
        expect.stringContaining('BE HARSH'),
      ]);
      expect(body.tools.map(({ name }) => name)).toEqual(['glob_search']);
    }
  });

  it('is still asked after a background agent has reported', async () => {
    const program = await openProgram();
    const answered = Promise.withResolvers();
    const isAgent = ({ body }) => JSON.stringify(body).includes('You are a subagent');
    const step = (request) => (isAgent(request) ? answered.promise.then(() => 'Report.') : 'Waiting.');
    program.model.play(
      call('Agent', { description: 'd', prompt: 'p', run_in_background: true }),
      step,
      step,
      write('a'),
    );
    const results = [];
    for await (const message of program.start('Work.', { canUseTool: allowAll }))
      if (message.type === 'result') answered.resolve(results.push(message.result));
    expect([results, program.exists('a')]).toEqual([['Waiting.', 'Done.'], true]);
  });

  it('loads plugins', async () => {
    const program = await openProgram();
    program.write('../kit/.claude-plugin/plugin.json', { name: 'kit' });
    program.write('../kit/commands/greet.md', 'Greet $ARGUMENTS warmly');
    for (const pluginDelivery of ['argv', 'initialize']) {
      const plugins = [{ type: 'local', path: `${program.dir}/kit` }];
      const { init } = await program.run(
        { plugins, pluginDelivery, settingSources: [] },
        `/kit:greet ${pluginDelivery}`,
      );
      expect(init).toMatchObject({ plugins: [{ name: 'kit', path: plugins[0].path }], skills: ['kit:greet'] });
      expect(program.sent()).toContain(`Greet ${pluginDelivery} warmly`);
    }
  });
});

describe('sessions', () => {
  it('are named, resumed, cut and forked', async () => {
    const program = await openProgram();
    const [sessionId, forkId] = [randomUUID(), randomUUID()];
    program.model.play('REPLY1', 'REPLY2');
    const first = await program.run({ sessionId }, 'PROMPT1');
    expect((await program.run({ resume: sessionId }, 'PROMPT2')).result.session_id).toBe(sessionId);
    const history = () =>
      program
        .sent()
        .match(/(PROMPT|REPLY)\d/g)
        .join(' ');
    const resumeSessionAt = first.messages.find(({ type }) => type === 'assistant').uuid;
    const fork = await program.run(
      { resume: sessionId, resumeSessionAt, forkSession: true, sessionId: forkId },
      'PROMPT3',
    );
    expect([fork.result.session_id, history()]).toEqual([forkId, 'PROMPT1 REPLY1 PROMPT3']);
    await program.run({ resume: sessionId }, 'PROMPT4');
    expect(history()).toBe('PROMPT1 REPLY1 PROMPT2 REPLY2 PROMPT4');
    expect((await program.run({ sessionId })).error).toContain('already a session');
    expect((await program.run({ sessionId: '../x' })).error).toContain('must be a UUID');
    expect((await program.run({ continue: true, resumeSessionAt: forkId })).error).toContain(
      'no message with the UUID',
    );
  });

  it('start afresh when there is none to continue, but not when a named one is missing', async () => {
    const program = await openProgram();
    const [first, second] = [await program.run({ continue: true }), await program.run({ continue: true })];
    expect([first.error, second.result.session_id]).toEqual([undefined, first.result.session_id]);
    const resume = randomUUID();
    expect((await program.run({ resume })).error).toContain(`No conversation found with session ID: ${resume}`);
  });

  it('leave no conversation on disk without persistSession', async () => {
    const program = await openProgram();
    program.model.play(write('a'), call('Agent', { description: 'd', prompt: 'p' }));
    const { result } = await program.run({ persistSession: false, permissionMode: 'acceptEdits' }, 'PRIVATE words');
    expect([result.subtype, program.read('a')]).toEqual(['success', 'new']);
    expect(fs.globSync('.claw/**/*.jsonl', { cwd: program.home })).toEqual([]);
    const files = fs.readdirSync(program.home, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
    const paths = files.map(({ parentPath, name }) => path.join(parentPath, name));
    expect(paths.filter((file) => program.read(file).includes('PRIVATE words'))).toEqual([]);
  });

  it("rewind files, a command's too, also after a resume", async () => {
    const program = await openProgram();
    program.write('a', 'one\n');
    program.model.play(write('b'), 'Done.', bash('echo two > a; touch c'));
    const options = {
      permissionMode: 'acceptEdits',
      enableFileCheckpointing: true,
      extraArgs: { 'replay-user-messages': null },
    };
    const chat = program.chat(options);
    const [first, second] = [await chat.say('First.'), await chat.say('Second.')].map((turn) =>
      turn.find(({ isReplay }) => isReplay),
    );
    expect(await chat.query.rewindFiles(second.uuid, { dryRun: true })).toEqual({
      canRewind: true,
      filesChanged: ['a', 'c'].map(program.file),
      insertions: 1,
      deletions: 1,
    });
    expect(program.read('a')).toBe('two\n');
    await chat.query.rewindFiles(second.uuid);
    expect([program.read('a'), program.exists('b'), program.exists('c')]).toEqual(['one\n', true, false]);
    await chat.end();

    const resumed = program.chat({ ...options, resume: first.session_id });
    await expect(resumed.query.rewindFiles(randomUUID())).rejects.toThrow('no user message');
    program.write('b', 'mine');
    await expect(resumed.query.rewindFiles(first.uuid)).rejects.toThrow('someone else has edited');
    program.write('b', 'new');
    await resumed.query.rewindFiles(first.uuid);
    expect(program.exists('b')).toBe(false);
  });

  it('rewind files during a turn, and in a query with an empty prompt', async () => {
    const program = await openProgram();
    const [uuid, options] = [randomUUID(), { permissionMode: 'acceptEdits' }];
    program.model.play(write('a'), 'Done.', write('b'), stall);
    const chat = program.chat(options);
    const [{ session_id }] = await chat.say('First.', { uuid });
    chat.send('Second.', { uuid: 'second' });
    await chat.next(({ type }) => type === 'user');
    await chat.query.rewindFiles('second');
    expect([program.exists('a'), program.exists('b')]).toEqual([true, false]);
    await chat.end().catch(() => {});

    const asked = program.model.requests.length;
    const opened = program.start('', { ...options, resume: session_id });
    await opened.next();
    await opened.rewindFiles(uuid);
    expect([program.exists('a'), program.model.requests.length]).toEqual([false, asked]);
  });
});

describe('a program that goes away during a command', () => {
  /** What ends the program, given claw's process and the query. */
  const endings = {
    aborts: ({ abortController }) => abortController.abort(),
    closes: ({ running }) => running.close(),
    // All that claw sees of a killed program is that both pipes close.
    'is killed': ({ child }) => [child.stdin, child.stdout].map((pipe) => pipe.destroy()),
  };

  it.each(Object.keys(endings))('leaves nothing running and loses no work when it %s', async (how) => {
    const program = await openProgram();
    program.model.play(write('KEPT'), bash('while :; do echo >> ticks; sleep 0.05; done'));
    const [sessionId, abortController] = [randomUUID(), new AbortController()];
    let child;
    const running = program.start('Work.', {
      sessionId,
      abortController,
      permissionMode: 'acceptEdits',
      spawnClaudeCodeProcess: ({ command, args, cwd, env }) => (child = spawn(command, args, { cwd, env })),
    });
    void Array.fromAsync(running).catch(() => {});
    await expect.poll(() => program.exists('ticks'), { timeout: 30_000 }).toBe(true);
    endings[how]({ abortController, running, child });
    await expect.poll(() => child.exitCode, { timeout: 30_000 }).not.toBeNull();
    const ticks = program.read('ticks');
    expect((await program.run({ resume: sessionId })).result.subtype).toBe('success');
    expect(program.sent()).toMatch(/Created KEPT.*Interrupted/);
    expect(program.read('ticks')).toBe(ticks);
  });
});

describe('settings', () => {
  it('loads the sources that are named, and the restrictions of all', async () => {
    const program = await openProgram();
    program.write('../home/.claude/CLAUDE.md', 'FROM-USER');
    program.write('CLAUDE.md', 'FROM-PROJECT');
    program.write('CLAUDE.local.md', 'FROM-LOCAL');
    program.write('../home/.claude/settings.json', {
      model: 'haiku',
      permissions: { allow: ['Write'], deny: ['Read(./key)'] },
    });
    program.write('key', 'k');
    const outcomes = [];
    for (const settingSources of [[], ['project'], ['user', 'local']]) {
      program.model.play([...call('read_file', { path: 'key' }), ...write('a')]);
      await program.run({ settingSources });
      outcomes.push([
        program.sent().match(/FROM-\w+/g),
        program.sent().includes('"claude-haiku'),
        ...failed(program).slice(-2),
      ]);
    }
    expect(outcomes).toEqual([
      [null, false, true, true],
      [['FROM-PROJECT'], false, true, true],
      [['FROM-USER', 'FROM-LOCAL'], true, true, false],
    ]);
  });

  it('does not take a named source for trust, and is not held up by one that is left out', async () => {
    const program = await openProgram();
    program.write('.claude/settings.json', { hooks: { PreToolUse: [{ hooks: [{ command: 'touch ../ran' }] }] } });
    const run = async (options) => {
      program.model.play(call('glob_search', { pattern: '*' }));
      return [(await program.run(options)).init.permissionMode, program.exists('../ran')];
    };
    expect(await run({ settingSources: [] })).toEqual(['default', false]);
    expect(program.stderr()).toBe('');
    expect(await run({ settingSources: ['project'] })).toEqual(['plan', false]);
    expect(program.stderr()).toContain('claw trust');
    expect(await run({ settingSources: [], extraArgs: { trust: null } })).toEqual(['default', false]);
    expect(await run({ settingSources: ['project'], extraArgs: { trust: null } })).toEqual(['default', true]);
  });

  it("takes the program's settings as an object, a flag or a file, and later changes", async () => {
    const program = await openProgram();
    const settings = { permissions: { allow: ['Write'], deny: ['Edit(./guarded)'] } };
    for (const options of [
      { settings },
      { settings, settingsDelivery: 'initialize' },
      { settings: program.write('../s.json', settings) },
    ]) {
      program.model.play(write(randomUUID()), write('guarded'));
      await program.run(options);
      expect(failed(program).slice(-2)).toEqual([false, true]);
    }
    const chat = program.chat({ managedSettings: { permissions: { deny: ['Edit(./guarded)'] } } });
    await expect(chat.query.applyFlagSettings({ permissions: { deny: ['Bash('] } })).rejects.toThrow(
      'permissions.deny',
    );
    await chat.query.applyFlagSettings({ permissions: { allow: ['Write'] }, effortLevel: 'low' });
    program.model.play(write('a'), write('guarded'));
    await chat.say('Write.');
    expect([failed(program).slice(-2), program.sent().includes('"effort":"low"')]).toEqual([[false, true], true]);
    await chat.query.applyFlagSettings({ permissions: null });
    program.model.play(write('b'));
    await chat.say('Write again.');
    expect(program.exists('b')).toBe(false);
  });

  it('runs sandboxed commands unasked with the sandbox option, unless more than the mode asks', async () => {
    const program = await openProgram();
    const sandbox = { enabled: true, excludedCommands: ['mkdir'] };
    program.model.play(
      ...['echo "$(date)" > free', 'touch ruled', 'touch hooked', 'mkdir outside'].map(bash),
      write('file'),
    );
    const doubt = async ({ tool_input }) =>
      tool_input.command === 'touch hooked' ? specific('PreToolUse', { permissionDecision: 'ask' }) : {};
    await program.run({
      sandbox,
      settings: { permissions: { ask: ['Bash(touch ruled)'] } },
      hooks: { PreToolUse: hook(doubt) },
    });
    program.model.play(bash('touch unwanted'));
    await program.run({ sandbox: { ...sandbox, autoAllowBashIfSandboxed: false } });
    expect(fs.readdirSync(program.cwd).sort()).toEqual(['.git', 'free']);
  });

  it('does not run without the sandbox that the program asked for', async () => {
    const program = await openProgram();
    const options = {
      sandbox: { enabled: true },
      permissionMode: 'bypassPermissions',
      allowDangerouslySkipPermissions: true,
    };
    expect((await program.run(options)).error).toContain('no sandbox in bypassPermissions');
    program.model.play(call('bash', { command: 'touch a', dangerouslyDisableSandbox: true }));
    await program.run({ sandbox: { enabled: true, allowUnsandboxedCommands: false }, canUseTool: allowAll });
    expect(program.results()[0].text).toContain('may leave the sandbox');
  });
});
