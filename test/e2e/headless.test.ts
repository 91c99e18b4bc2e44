import fs from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { openStage } from '../support/stage.ts';

const FULL_ACCESS = ['--permission-mode', 'danger-full-access'];
const bash = (command: string) => [{ tool: 'bash', input: { command } }];
const jsonLines = (text: string) => text.split('\n').map((line) => JSON.parse(line));

describe('claw -p', () => {
  it('finds, fixes and checks a failing test, and prints only the answer', async () => {
    const stage = await openStage();
    stage.write('sum.mjs', 'export const sum = (a, b) => a - b;\n');
    stage.write('sum.test.mjs', "import { sum } from './sum.mjs';\nif (sum(1, 2) !== 3) process.exit(1);\n");
    stage.model.play(
      [{ text: 'Looking.' }, ...bash('node sum.test.mjs')],
      [
        { tool: 'grep_search', input: { pattern: 'const sum' } },
        { tool: 'read_file', input: { path: 'sum.mjs' } },
      ],
      [
        { tool: 'edit_file', input: { path: 'sum.mjs', old_string: 'a - b', new_string: 'a + b' } },
        ...bash('node sum.test.mjs'),
      ],
      'Fixed.',
    );
    expect(await stage.claw(['-p', 'fix the failing test'])).toMatchObject({
      exitCode: 0,
      stdout: 'Fixed.',
      stderr: '',
    });
    expect(stage.results().map(({ isError }) => isError)).toEqual([true, false, false, false, false]);
    expect(JSON.stringify(stage.model.requests.at(-1).body)).toContain('?? sum.mjs');
    expect(fs.readdirSync(stage.cwd).sort()).toEqual(['.git', 'sum.mjs', 'sum.test.mjs']);
  });

  it('piped text may be UTF-16 or hold NULs, and an image is refused', async () => {
    const stage = await openStage();
    const pipe = (input: Buffer) => stage.claw(['-p', 'go'], { input });
    await pipe(Buffer.from('\uFEFFgrüße', 'utf16le'));
    await pipe(Buffer.from('a.txt\0b.txt'));
    const refused = await pipe(Buffer.from('89504e470d0a1a0a0000000d', 'hex'));
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('stdin is not text') });
    expect(stage.model.requests.map(({ body }) => body.messages[0]!.content[0]!.text)).toEqual([
      '<stdin>\ngrüße\n</stdin>',
      '<stdin>\na.txt\0b.txt\n</stdin>',
    ]);
  });

  it('takes piped input as context or as the prompt, and attaches @files', async () => {
    const stage = await openStage();
    stage.write('my notes.txt', 'NOTES');
    await stage.claw(['-p', 'Review with @"my notes.txt" and @nobody.'], { input: 'PIPED' });
    await stage.claw(['-p'], { input: '\uFEFFONLY PIPED\r\n' });
    const [first, second] = stage.model.requests.map(({ body }) => JSON.stringify(body.messages[0]));
    expect(first).toMatch(/PIPED.*NOTES.*Review/);
    expect(second).toContain('"ONLY PIPED');
  });

  it('attaches an @file between CJK punctuation', async () => {
    const stage = await openStage();
    stage.write('a.md', 'NOTES');
    await stage.claw(['-p', '请看：@a.md。然后总结']);
    expect(JSON.stringify(stage.model.requests[0].body.messages)).toContain('NOTES');
  });

  it('tells the model when it has gone on without the end of a pipe', async () => {
    const stage = await openStage();
    const running = stage.claw(['-p', 'Did they all pass?'], { stdin: 'pipe' });
    running.stdin.write('test 1 passed\n');
    await running;
    expect(JSON.stringify(stage.model.requests[0].body.messages)).toMatch(/test 1 passed.*may be incomplete/);
  });

  it('is not held by an idle pipe', async () => {
    const stage = await openStage();
    expect(await stage.claw(['-p', 'Go.'], { stdin: 'pipe' })).toMatchObject({
      stdout: 'Done.',
      stderr: expect.stringContaining('silent'),
    });
  });

  it.each([
    [['sesions'], 'claw sessions'],
    [['hello'], 'claw -p hello'],
    [['plugns', 'install', 'x'], 'claw plugins'],
    [['plugins:instal', 'x'], 'not a claw command'],
    [['--model', 'haiku', 'sesions'], 'claw sessions'],
    [['--verbose', 'sessions'], '--verbose is not a flag'],
    [['mcp', 'add', 'x', 'node', '--no-warnings', 'x.js'], 'Put -- before'],
    [['—help'], 'typographic'],
    [['--output-format', 'json', 'Go on.'], 'needs -p'],
    [['-p', 'Go.', '--max-turns', '0'], '--max-turns'],
    [['-p', 'Go.', '-m', 'opus', '-m', 'haiku'], 'once'],
    [['-p', 'Go.', '--add-dir', 'nowhere'], 'nowhere is not a folder'],
    [['-p', 'Go.', '--model'], '--model needs a value'],
    [['-p', 'Go.', '--modle', 'haiku'], 'Did you mean --model?'],
    [['-p', 'Go.', '--effort', 'huge'], 'xhigh'],
    [['-p', 'Go.', '--max-budget-usd', 'lots'], 'above 0'],
    [['-p', 'Go.', '--json-schema', '{broken'], '--json-schema'],
    [['-p'], 'no prompt'],
  ])('answers %j with a hint and no request', async (args, hint) => {
    const stage = await openStage();
    expect(await stage.claw(args)).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining(hint) });
    expect(stage.model.requests).toEqual([]);
  });

  it.each([
    [['-p', '- first\n- second'], '- first\n- second'],
    [['-p', '--force is ignored', '--model', 'haiku'], '--force is ignored'],
    [['-p', '-m is the flag'], '-m is the flag'],
    [['-p', '--append-system-prompt', '- be brief', 'the', 'cat', 'and', 'the', 'dog'], 'the cat and the dog'],
    [['-p', '--', '--force'], '--force'],
  ])('finds the prompt in %j', async (args, text) => {
    const stage = await openStage();
    await stage.claw(args);
    expect(stage.model.requests[0].body.messages[0].content).toMatchObject([{ text }]);
  });

  it.each([
    [['Go.', '--disallowedTools', 'Bash', 'Write'], undefined],
    [['--disallowedTools', 'Bash', 'Write', 'Go.'], undefined],
    [['--disallowedTools', 'Bash', 'Write'], 'Go.'],
  ])('takes a list of several words in %j', async (args, input) => {
    const stage = await openStage();
    await stage.claw(['-p', ...args], { input });
    const { messages, tools } = stage.model.requests[0].body;
    expect(messages[0].content).toMatchObject([{ text: 'Go.' }]);
    expect(tools.filter(({ name }) => /^(bash|write_file|read_file)$/.test(name))).toMatchObject([
      { name: 'read_file' },
    ]);
  });

  it('suggests a slash command, and takes a path as a prompt', async () => {
    const stage = await openStage();
    expect(await stage.claw(['-p', '/stats'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('/status'),
    });
    for (const prompt of ['/usr/bin/env is missing', '/tmp is full'])
      expect((await stage.claw(['-p', prompt])).stdout).toBe('Done.');
  });

  it('continues, resumes by the start of an id, forks and lists', async () => {
    const stage = await openStage();
    await stage.claw(['-p', 'first']);
    await stage.claw(['-p', 'second', '--continue']);
    const [{ id }] = JSON.parse((await stage.claw(['sessions', '--json'])).stdout);
    await stage.claw(['prompt', 'third', '--resume', id.slice(0, 8), '--fork-session']);
    expect(JSON.stringify(stage.model.requests[2].body.messages)).toMatch(/first.*second.*third/);
    expect((await stage.claw(['sessions'])).stdout.match(/ first/g)).toHaveLength(2);
  });

  it('saves on SIGTERM, and a resume knows what ran', async () => {
    const stage = await openStage();
    stage.model.play(bash('echo so far; touch began; sleep 30'));
    const run = stage.claw(['-p', 'Go.', ...FULL_ACCESS]);
    await vi.waitUntil(() => stage.exists('began'), 20_000);
    run.kill('SIGTERM');
    expect((await run).exitCode).toBe(143);
    await stage.claw(['-p', 'Again.', '--continue']);
    expect(stage.results()[0].text).toContain('so far');
  });

  it('is quiet when its reader goes away', async () => {
    const stage = await openStage({ otherwise: 'long '.repeat(200_000) });
    const run = stage.claw(['-p', 'Go.'], { buffer: { stdout: false } });
    run.stdout.destroy();
    expect((await run).stderr).toBe('');
  });

  it('fails when the result cannot be written', async () => {
    const stage = await openStage();
    const full = fs.openSync('/dev/full', 'w');
    const run = await stage.claw(['-p', 'Go.'], { stdout: full }).finally(() => fs.closeSync(full));
    expect(run).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^claw: .*ENOSPC.*$/) });
  });
});

describe('JSON', () => {
  it('gives one result, with its denials and its own exit code for a limit', async () => {
    const stage = await openStage({ otherwise: [{ tool: 'write_file', input: { path: '~/outside', content: '' } }] });
    const { stdout, exitCode } = await stage.claw(['-p', 'Go.', '--output-format', 'json', '--max-turns', '1']);
    expect(exitCode).toBe(3);
    expect(JSON.parse(stdout)).toMatchObject({
      type: 'result',
      subtype: 'error_max_turns',
      is_error: true,
      num_turns: 1,
      permission_denials: [{ tool_name: 'write_file' }],
    });
  });

  it('gives a result when the session cannot open', async () => {
    const stage = await openStage();
    const { stdout, exitCode } = await stage.claw(['-p', 'Go.', '--output-format', 'json', '--continue']);
    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ is_error: true, result: expect.stringContaining('no conversation') });
  });

  it('streams a conversation of several prompts', async () => {
    const stage = await openStage();
    stage.model.play([{ text: 'Running.' }, ...bash('echo hi')], 'One.', 'Two.');
    const input = ['a', [{ type: 'text', text: 'b' }]]
      .map((content) => JSON.stringify({ type: 'user', message: { content } }))
      .join('\r\n\n');
    const flags = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--include-partial-messages'];
    const lines = jsonLines((await stage.claw(['-p', ...flags, ...FULL_ACCESS], { input })).stdout);
    const whole = lines.filter(({ type }) => type !== 'stream_event');
    expect(whole.map(({ type }) => type).join(' ')).toBe(
      'system assistant assistant user assistant result assistant result',
    );
    expect(lines[1].event.type).toBe('message_start');
    expect(whole[3].message.content[0].content).toContain('hi');
    expect(whole[7].result).toBe('Two.');
    expect(new Set(lines.map((line) => line.session_id)).size).toBe(1);
  });

  it('takes a line separator inside a prompt, and refuses a line without end', async () => {
    const stage = await openStage();
    const line = JSON.stringify({ type: 'user', message: { content: 'a\u2028b' } });
    const input = `\uFEFF${line}\n${'x'.repeat(65 * 2 ** 20)}`;
    const { stdout } = await stage.claw(['-p', '--input-format', 'stream-json', '--output-format', 'json'], { input });
    expect(jsonLines(stdout)).toMatchObject([{ result: 'Done.' }, { result: expect.stringContaining('over 64 MB') }]);
    expect(stage.model.requests[0].body.messages[0].content[0].text).toBe('a\u2028b');
  });

  it('streams results in the order of their calls, after a first line that says how the MCP servers are', async () => {
    const stage = await openStage();
    stage.model.play([
      { tool: 'Sleep', input: { duration_ms: 500 } },
      { tool: 'ToolSearch', input: { query: 'select:Sleep' } },
      { tool: 'mcp__gone__tool' },
    ]);
    const servers = JSON.stringify({ gone: { command: 'false' }, off: { command: 'false', disabled: true } });
    const lines = jsonLines(
      (await stage.claw(['-p', 'Go.', '--output-format', 'stream-json', '--mcp-config', servers])).stdout,
    );
    const ids = (field: string) => lines.flatMap(({ message }) => message?.content[0][field] ?? []);
    expect(ids('id')).toHaveLength(3);
    expect(ids('tool_use_id')).toEqual(ids('id'));
    expect(lines[0].mcp_servers).toEqual([
      { name: 'gone', status: 'failed' },
      { name: 'off', status: 'disabled' },
    ]);
  });

  it('ends on SIGTERM while it waits for the next prompt', async () => {
    const stage = await openStage();
    const run = stage.claw(['-p', '--input-format', 'stream-json', '--output-format', 'json'], { stdin: 'pipe' });
    run.stdin.write(`${JSON.stringify({ type: 'user', message: { content: 'Go.' } })}\n`);
    run.stdout.once('data', () => run.kill('SIGTERM'));
    const { exitCode, stdout, stderr } = await run;
    expect(exitCode).toBe(143);
    expect(jsonLines(stdout)).toMatchObject([{ result: 'Done.' }]);
    expect(stderr).toBe('');
  });

  it('validates structured output, with bounded tries', async () => {
    const stage = await openStage();
    const args = [
      '-p',
      'Go.',
      '--output-format',
      'json',
      '--json-schema',
      '{"type":"array","items":{"type":"integer"}}',
    ];
    const answer = (output) => [{ tool: 'StructuredOutput', input: { output } }];
    stage.model.play('In prose.', answer(['one']), answer([1]));
    expect(JSON.parse((await stage.claw(args)).stdout).structured_output).toEqual([1]);
    expect(JSON.parse((await stage.claw(args)).stdout)).toMatchObject({ is_error: true, num_turns: 5 });
  });

  it('takes a schema that refers to itself and to its definitions', async () => {
    const stage = await openStage();
    const items = { anyOf: [{ $ref: '#' }, { $ref: '#/$defs/leaf' }] };
    const schema = JSON.stringify({ type: 'array', items, $defs: { leaf: { type: 'integer' } } });
    stage.model.play(...[[['one']], [[1], 2]].map((output) => [{ tool: 'StructuredOutput', input: { output } }]));
    expect((await stage.claw(['-p', 'Go.', '--json-schema', schema])).stdout).toBe('[[1],2]');
  });
});

it('prints a manifest, and compares it with another', async () => {
  const stage = await openStage();
  const manifest = JSON.parse((await stage.claw(['manifest'])).stdout);
  expect(manifest.tools.find(({ name }) => name === 'StructuredOutput')).toMatchObject({
    available: false,
    requiredPermission: 'read-only',
  });
  const tools = [
    { name: 'gone' },
    ...manifest.tools.map((tool) => (tool.name === 'bash' ? { ...tool, description: '' } : tool)),
  ];
  const commands = manifest.commands.filter(({ name }) => name !== 'help');
  const { stdout } = await stage.claw(['manifest', '--compare', stage.write('old.json', { tools, commands })]);
  expect(stdout).toBe('~ tool bash: description\n- tool gone\n+ command help');
});

it('JSON lines hold nothing that any reader takes for a line end', async () => {
  const text = 'a\u2028b\u2029c\u0085d';
  const stage = await openStage({ otherwise: text });
  const stdout = String((await stage.claw(['-p', 'hi', '--output-format', 'stream-json'])).stdout);
  const lines = stdout.split(/[\n\u0085\u2028\u2029]/).map((line) => JSON.parse(line));
  expect(lines.at(-1).result).toBe(text);
});

it('-p may be grouped with -c, and a lone dash is stdin', async () => {
  const stage = await openStage();
  await stage.claw(['-p', '-'], { input: 'first' });
  await stage.claw(['-cp', 'second']);
  await stage.claw(['-pc', 'third']);
  const prompts = stage.model.requests.at(-1)!.body.messages.filter(({ role }) => role === 'user');
  expect(prompts.map(({ content }) => content.at(-1)!.text)).toEqual(['first', 'second', 'third']);
});
