import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lastSent, openChat } from '../support/chat.ts';
import { openEditor } from '../support/editor.ts';
import { patchOf } from '../support/file-tools.ts';
import { openSession, probeTool, runTurn } from '../support/session.ts';
import { openStage } from '../support/stage.ts';
import { KEYS } from '../support/virtual-terminal.ts';

const GPT = ['--model', 'gpt-5.5'];
const patch = (...lines) => ({ tool: 'apply_patch', input: { input: patchOf(...lines) } });
const add = (path) => `*** Add File: ${path}\n+new`;
const update = (path) => `*** Update File: ${path}\n@@\n-old\n+new`;
const move = (from, to) => `*** Update File: ${from}\n*** Move to: ${to}`;
const remove = (path) => `*** Delete File: ${path}`;
const agent = (more) => [{ tool: 'Agent', input: { description: 'd', prompt: 'p', ...more } }];
const editors = ({ body }) => body.tools.map(({ name }) => name).filter((name) => /_patch|edit_|write_/.test(name));

async function withFiles(settings = {}) {
  const stage = await openStage();
  for (const name of ['a', 'b', 'guarded/x']) stage.write(name, 'old\n');
  stage.write('../home/.claude/settings.json', settings);
  return {
    ...stage,
    run: (...flags) => stage.claw(['-p', 'Work', ...GPT, ...flags]),
    texts: () => stage.results().map(({ text }) => text),
    failed: () => stage.results().map(({ isError }) => isError),
  };
}

/** Every way in which a patch can touch the folder `guarded`. */
const INTO_GUARDED = [
  add('guarded/new'),
  update('guarded/x'),
  remove('guarded/x'),
  move('guarded/x', 'out'),
  move('b', 'guarded/in'),
].map((section) => [patch(update('a'), section)]);

function expectUntouched(stage) {
  expect(['a', 'b', 'guarded/x'].map(stage.read)).toEqual(['old\n', 'old\n', 'old\n']);
  expect(fs.readdirSync(stage.file('guarded'))).toEqual(['x']);
}

describe('the tool list', () => {
  test.each([
    [[], ['edit_file', 'write_file']],
    [GPT, ['apply_patch']],
    [[...GPT, '--tools', 'Read,Edit'], ['apply_patch']],
    [[...GPT, '--tools', 'Read,Write'], ['write_file']],
    [[...GPT, '--tools', 'Read'], []],
    [[...GPT, '--disallowedTools', 'Edit'], []],
    [
      [...GPT, '--disallowedTools', 'apply_patch'],
      ['edit_file', 'write_file'],
    ],
    [['--tools', 'Edit'], ['edit_file']],
    [['--tools', 'apply_patch'], ['apply_patch']],
  ])('with %j has %j, and names no other editing tool', async (flags, names) => {
    const stage = await openStage();
    expect(await stage.claw(['-p', 'Work', ...flags])).toMatchObject({ exitCode: 0, stderr: '' });
    const [request] = stage.model.requests;
    expect(editors(request)).toEqual(names);
    expect([...new Set(JSON.stringify(request.body).match(/apply_patch|edit_file|write_file/g))]).toEqual(names);
  });

  test('follows the model of each agent and of each turn, and the other format still runs', async () => {
    const stage = await withFiles();
    const session = await openSession(stage);
    stage.model.play(agent({ model: 'gpt-5.5' }), [patch(update('a'))], 'Reported.', 'Done.');
    await runTurn(session, 'One');
    await runTurn(session, '/model gpt-5.5');
    stage.model.play([{ tool: 'edit_file', input: { path: 'b', old_string: 'old', new_string: 'new' } }]);
    await runTurn(session, 'Two');
    await session.close();
    await stage.claw(['-p', 'Three', '--continue', '--model', 'sonnet']);
    const [text, patches] = ['edit_file,write_file', 'apply_patch'];
    const lists = stage.model.requests.map((request) => editors(request).join());
    expect(lists).toEqual([text, patches, patches, text, patches, patches, text]);
    expect(['a', 'b'].map(stage.read)).toEqual(['new\n', 'new\n']);
  });

  test('is logged with the grammar, which needs an input of one text', async () => {
    const stage = await withFiles();
    const session = await openSession(stage, { settings: { model: 'gpt-5.5' } });
    await runTurn(session, 'Work');
    expect(fs.readFileSync(session.host.conversation.file(), 'utf8')).toContain('"grammar":"start: BEGIN');
    const tools = [probeTool('probe', () => '', { grammar: 'start: "a"' })];
    await expect(openSession(stage, { tools })).rejects.toThrow(/grammar: needs an inputSchema with one field/);
  });
});

describe('rules', () => {
  test.each([
    { deny: ['Edit(guarded/**)'] },
    { deny: ['Write(guarded/**)'] },
    { deny: ['Read(guarded/**)'] },
    { ask: ['Edit(guarded/**)'] },
  ])('%j holds for every path of a patch', async (permissions) => {
    const stage = await withFiles({ permissions });
    fs.symlinkSync('guarded', stage.file('link'));
    stage.model.play(...INTO_GUARDED, [patch(add('link/new'))]);
    await stage.run();
    expect(stage.texts()).toEqual(Array(6).fill(expect.stringMatching(/^Permission denied.*\(guarded/)));
    expectUntouched(stage);
  });

  test('a file that a rule asks about before a read is not matched, shown or moved away', async () => {
    const stage = await withFiles({ permissions: { ask: ['Read(guarded/**)'] } });
    stage.model.play(...INTO_GUARDED.slice(1, 4));
    await stage.run();
    expect(stage.texts()).toEqual(Array(3).fill(expect.stringContaining('guarded/x has not been read')));
    expectUntouched(stage);
  });

  test.each([
    [
      ['--permission-mode', 'read-only', '--allowedTools', 'Edit'],
      [true, true, true],
    ],
    [
      ['--permission-mode', 'prompt'],
      [true, true, true],
    ],
    [
      ['--permission-mode', 'prompt', '--allowedTools', 'Edit'],
      [false, false, false],
    ],
    [
      ['--permission-mode', 'prompt', '--allowedTools', 'Edit(/a)'],
      [false, true, true],
    ],
    [
      ['--permission-mode', 'prompt', '--allowedTools', 'Write'],
      [true, false, true],
    ],
    [
      ['--permission-mode', 'prompt', '--allowedTools', 'Edit(/b),Write(/d)'],
      [true, true, false],
    ],
    [
      ['--disallowedTools', 'Write'],
      [false, true, true],
    ],
    [
      ['--disallowedTools', 'Edit'],
      [true, true, true],
    ],
    [
      ['--tools', 'Read'],
      [true, true, true],
    ],
  ])('with %j, an update, an addition and both fail as %j', async (flags, failures) => {
    const stage = await withFiles();
    stage.model.play([patch(update('a'))], [patch(add('c'))], [patch(update('b'), add('d'))]);
    await stage.run(...flags);
    expect(stage.failed()).toEqual(failures);
    expect([stage.read('a') === 'old\n', !stage.exists('c'), !stage.exists('d')]).toEqual(failures);
  });

  test('protected files, credentials and paths outside the workspace are not written unasked', async () => {
    const stage = await withFiles();
    const paths = ['.claw/settings.json', '.git/hooks/pre-commit', '~/.ssh/config', '../home/outside'];
    stage.model.play(...paths.map((path) => [patch(move('a', path))]));
    await stage.run();
    expect(stage.texts()).toEqual(Array(4).fill(expect.stringMatching(/^Permission denied/)));
    expectUntouched(stage);
  });

  test.each([
    ['tools: Edit(/a)', [false, true]],
    ['tools: Edit', [false, false]],
    ['tools: Read', [true, true]],
    ['disallowedTools: Edit', [true, true]],
  ])('an agent type with "%s" is held to it', async (field, failures) => {
    const stage = await withFiles();
    stage.write('../home/.claude/agents/own.md', `---\ndescription: d\n${field}\n---\nWork`);
    stage.model.play(agent({ subagent_type: 'own' }), [patch(update('a'))], [patch(update('b'))]);
    await stage.run();
    expect(stage.failed().slice(0, 2)).toEqual(failures);
  });

  test('an agent type without Write may update a file, but not add, delete or move one', async () => {
    const stage = await withFiles();
    stage.write('../home/.claude/agents/own.md', '---\ndescription: d\ndisallowedTools: Write\n---\nWork');
    const patches = [patch(update('a')), patch(update('b'), add('c')), patch(remove('b')), patch(move('b', 'c'))];
    stage.model.play(agent({ subagent_type: 'own' }), ...patches.map((call) => [call]));
    await stage.run();
    expect(stage.failed().slice(0, 4)).toEqual([false, true, true, true]);
    expect([stage.read('a'), stage.read('b'), stage.exists('c')]).toEqual(['new\n', 'old\n', false]);
  });

  test('a check of a patch judges its paths', async () => {
    const stage = await withFiles({ permissions: { deny: ['Edit(guarded/**)'] } });
    const { permissions } = (await openSession(stage)).host;
    const decisions = ['a', 'guarded/x'].map((path) => permissions.check('apply_patch', patch(update(path)).input));
    expect(await Promise.all(decisions)).toMatchObject([{ behavior: 'allow' }, { behavior: 'deny' }]);
  });
});

describe('hooks', () => {
  const on = (matcher, command, rest = {}) => [{ matcher, hooks: [{ type: 'command', command, ...rest }] }];
  const script = (body) => `node -e 'const { tool_input: input } = JSON.parse(fs.readFileSync(0, "utf8")); ${body}'`;
  const guard = script('process.exit(input.file_path.includes("/guarded/") ? 2 : 0)');

  test.each([
    on('Edit|Write', guard),
    on('Edit', guard),
    on('apply_patch', guard),
    on('*', 'exit 2', { if: 'Edit(guarded/**)' }),
  ])('a guard with the matcher $matcher stops the whole patch', async (group) => {
    const stage = await withFiles({ hooks: { PreToolUse: [group] } });
    stage.model.play(...INTO_GUARDED, [patch(add('c'))]);
    await stage.run();
    expect(stage.texts()).toEqual([...Array(5).fill(expect.stringMatching(/^A hook blocked/)), 'Created c.']);
    expectUntouched(stage);
  });

  test('see each change as a call of Edit or Write', async () => {
    const stage = await withFiles({ hooks: { PostToolUse: on('Edit|Write', 'cat >> events') } });
    stage.model.play([patch(add('c'), update('a'), move('b', 'd'))]);
    await stage.run();
    const events = stage.read('events').trim().split('\n');
    expect(events.map((line) => JSON.parse(line))).toMatchObject([
      { tool_name: 'Write', tool_input: { file_path: stage.file('c'), content: 'new\n' } },
      { tool_name: 'Edit', tool_input: { file_path: stage.file('a'), old_string: 'old\n', new_string: 'new\n' } },
      { tool_name: 'Write', tool_input: { file_path: stage.file('b'), content: '', deleted: true } },
      { tool_name: 'Write', tool_input: { file_path: stage.file('d'), moved_from: 'b' } },
    ]);
  });

  test('can rewrite a change, which is checked again', async () => {
    const changed =
      '"content" in input ? { file_path: input.file_path.replace("/to-", "/guarded/") } : { new_string: input.new_string.toUpperCase() }';
    const rewrite = script(
      `console.log(JSON.stringify({ hookSpecificOutput: { updatedInput: { ...input, ...(${changed}) } } }))`,
    );
    const stage = await withFiles({
      hooks: { PreToolUse: on('Edit', rewrite) },
      permissions: { deny: ['Edit(guarded/**)'] },
    });
    stage.model.play([patch(update('a'), add('c'))], [patch(add('to-d'))]);
    await stage.run();
    expect(['a', 'c'].map(stage.read)).toEqual(['NEW\n', 'new\n']);
    expect(stage.texts()[1]).toContain('The rule Edit(guarded/**) denies');
  });
});

test('undo takes back additions, changes, moves and deletions, of ignored files too', async () => {
  const stage = await withFiles();
  stage.write('.gitignore', 'guarded\nbuilt\n');
  fs.chmodSync(stage.file('b'), 0o755);
  stage.model.play([patch(add('built/c'), update('a'), `${move('b', 'sub/b')}\n-old\n+new`, remove('guarded/x'))]);
  await stage.run();
  expect(['built/c', 'a', 'sub/b'].map(stage.read)).toEqual(['new\n', 'new\n', 'new\n']);
  expect(['b', 'guarded/x'].filter(stage.exists)).toEqual([]);
  expect((await stage.claw(['undo', '--yes'])).stdout).toContain('(5 files)');
  expectUntouched(stage);
  expect(['built', 'sub'].filter(stage.exists)).toEqual([]);
  expect(fs.statSync(stage.file('b')).mode & 0o777).toBe(0o755);
});

test('a failed patch cancels the commands after it, and not the patches', async () => {
  const stage = await withFiles();
  stage.model.play([patch(update('none')), patch(update('a')), { tool: 'bash', input: { command: 'touch ran' } }]);
  await stage.run('--permission-mode', 'danger-full-access');
  expect(stage.failed()).toEqual([true, false, true]);
  expect(stage.exists('ran')).toBe(false);
});

test("a patch brings in a folder's memory file, and finds a name that only looks the same", async () => {
  const stage = await withFiles();
  stage.write('guarded/AGENTS.md', 'USE TABS');
  stage.write('guarded/it\u2019s', 'old\n');
  stage.model.play([patch(update("guarded/it's"))]);
  await stage.run();
  expect(lastSent(stage)).toContain('USE TABS');
  expect(stage.read('guarded/it\u2019s')).toBe('new\n');
});

test('a masked secret keeps its value through a change and a move, and is never sent', async () => {
  const stage = await withFiles();
  const secret = 'Zx81kQp0Lm37VbNc52Rt';
  stage.write('sub/.env', `API_TOKEN=${secret}\nPORT=1\n`);
  const session = await openSession(stage, { settings: { model: 'gpt-5.5' } });
  stage.model.play([patch('*** Update File: sub/.env\n-PORT=1\n+PORT=2')]);
  await runTurn(session, 'Change');
  const [masked] = /API_TOKEN=.*/.exec(stage.texts()[0]);
  const change = `${move('sub/.env', 'notes')}\n-${masked}\n+NEW_${masked}`;
  stage.model.play([patch(change)], [{ tool: 'read_file', input: { path: 'notes' } }]);
  await runTurn(session, 'Move');
  expect(stage.read('notes')).toBe(`NEW_API_TOKEN=${secret}\nPORT=2\n`);
  expect(JSON.stringify(stage.model.requests.map(({ body }) => body))).not.toContain(secret);
});

test('a patch that is given to bash fails, and names the tool', async () => {
  const stage = await withFiles();
  const command = `apply_patch <<'EOF'\n${patchOf(update('a'))}\nEOF\necho done`;
  stage.model.play([{ tool: 'bash', input: { command } }]);
  await stage.run('--permission-mode', 'danger-full-access');
  expect(stage.results()).toEqual([{ isError: true, text: expect.stringContaining('Call the apply_patch tool') }]);
});

test('an editor is told the files of a patch, and is asked once with every diff', async () => {
  const stage = await withFiles();
  const editor = await openEditor(stage, [...GPT, '--permission-mode', 'prompt']);
  editor.answers.push('allow_always');
  stage.model.play([patch(update('a'), add('c'), remove('b'))], [patch(remove('a'), remove('c'))]);
  await editor.prompt((await editor.start()).sessionId, 'Work');
  const [a, c, b] = ['a', 'c', 'b'].map(stage.file);
  const locations = [a, c, b].map((path) => ({ path }));
  expect(editor.of('tool_call')[0]).toMatchObject({ title: 'apply_patch a, c, b', kind: 'edit', locations });
  expect(editor.questions).toHaveLength(1);
  for (const { content } of [editor.questions[0].toolCall, editor.of('tool_call_update')[0]]) {
    expect(content.filter(({ type }) => type === 'diff')).toMatchObject([
      { path: a, oldText: 'old\n', newText: 'new\n' },
      { path: c, oldText: null, newText: 'new\n' },
      { path: b, oldText: 'old\n', newText: '' },
    ]);
  }
  expect([a, b, c].filter(stage.exists)).toEqual([]);
});

test('the terminal asks with what a patch changes, moves and deletes', async () => {
  const stage = await withFiles();
  stage.model.play([patch(update('a'), move('b', 'c'), remove('guarded/x'))], 'Finished.');
  const chat = await openChat(stage, { args: [...GPT, '--permission-mode', 'prompt'] });
  chat.send('Work');
  await chat.asks('Allow apply_patch?');
  expect(chat.text()).toMatch(/- old[^]*\+ new[^]*Move b to c[^]*Delete guarded\/x/);
  chat.type(KEYS.enter);
  await chat.settles('Finished.');
  expect(chat.text()).toContain('✓ Edit a, b, c, guarded/x');
  expect(chat.count('+ new')).toBe(1);
});
