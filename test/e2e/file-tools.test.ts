import { generateKeyPairSync } from 'node:crypto';
import { PhotonImage } from '@silvia-odwyer/photon-node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createSession } from '../../src/host/session/create-session.ts';
import { pdfOf } from '../support/file-tools.ts';
import { openSession, runTurn } from '../support/session.ts';
import { openStage } from '../support/stage.ts';

const call = (tool, input) => ({ tool, input });

test('the built claw searches, reads and changes every kind of file', async () => {
  const stage = await openStage();
  stage.write('src/a.ts', 'one\r\ntwo\r\n');
  stage.write('n.ipynb', { nbformat: 4, cells: [{ cell_type: 'markdown', metadata: {}, source: 'old' }] });
  stage.write('p.png', new PhotonImage(new Uint8Array(4 * 3000), 3000, 1).get_bytes());
  stage.write('d.pdf', pdfOf(['hello']));
  stage.write('.env', 'two');
  const grep = (pattern) => call('grep_search', { pattern, output_mode: 'content' });
  stage.model.play(
    [call('glob_search', { pattern: '~/../project/src/*.ts' }), grep('one'), grep('two')],
    ['src/a.ts', 'p.png', 'd.pdf', 'n.ipynb'].map((path) => call('read_file', { path })),
    [
      call('edit_file', { path: 'src/a.ts', old_string: 'one', new_string: '1' }),
      call('edit_file', { path: 'src/a.ts', old_string: 'two', new_string: '2\n3' }),
      call('NotebookEdit', { notebook_path: 'n.ipynb', cell_id: 'cell-0', new_source: 'new' }),
      call('read_file', { path: 'd.pdf', offset: 2 }),
    ],
  );
  const { exitCode, stderr } = await stage.claw(['-p', 'Work', '--disallowedTools', 'Read(./.env)']);
  const texts = stage.results().map(({ text }) => text);
  expect(exitCode).toBe(0);
  expect(stderr).toBe('');
  expect(texts.slice(0, 6)).toEqual([
    'src/a.ts',
    'src/a.ts\n1:one',
    'src/a.ts\n2:two',
    '1\tone\n2\ttwo',
    '[image]',
    '[document]',
  ]);
  expect(texts.at(-1)).toContain('2\thello');
  expect(stage.read('src/a.ts')).toBe('1\r\n2\r\n3\r\n');
  expect(JSON.parse(stage.read('n.ipynb')).cells[0].source).toEqual(['new']);
});

test('a model that is not Claude gets the text of a PDF', async () => {
  const stage = await openStage();
  stage.write('d.pdf', pdfOf(['hello']));
  stage.model.play([{ tool: 'read_file', input: { path: 'd.pdf' } }]);
  await stage.claw(['-p', 'Work', '--model', 'qwen3-coder']);
  expect(stage.results()).toEqual([{ isError: false, text: expect.stringContaining('2\thello') }]);
});

test('a path finds the one file whose name only looks the same, and a deny rule holds in either spelling', async () => {
  const stage = await openStage();
  stage.write('Shot 1.02\u202fPM.txt', 'shot');
  stage.write('cafe\u0301/it\u2019s.txt', 'old');
  for (const name of ['key\u202ffile', 'al\u2019s']) stage.write(name, 'SECRET');
  for (const space of ['\u00a0', '\u202f']) stage.write(`two${space}alike`, '');
  const read = (path) => ({ tool: 'read_file', input: { path } });
  stage.model.play(['Shot 1.02 PM.txt', "caf\u00e9/it's.txt", 'key file', "al's", 'two alike'].map(read), [
    { tool: 'write_file', input: { path: "caf\u00e9/it's.txt", content: 'changed' } },
    { tool: 'write_file', input: { path: 'caf\u00e9/new.txt', content: 'new' } },
  ]);
  await stage.claw(['-p', 'See @"Shot 1.02 PM.txt"', '--disallowedTools', 'Read(./key file),Read(./al\u2019s)']);
  expect(JSON.stringify(stage.model.requests[0].body.messages)).toContain('1\\tshot');
  expect(stage.model.requests[1].results.map(({ text }) => text)).toEqual([
    '1\tshot',
    '1\told',
    expect.stringContaining('Permission denied'),
    expect.stringContaining('Permission denied'),
    expect.stringContaining('does not exist'),
  ]);
  expect(stage.read('cafe\u0301/it\u2019s.txt')).toBe('changed');
  expect(stage.read('cafe\u0301/new.txt')).toBe('new');
});

test.each([
  ['by position', {}, 'cell-0', 'cell-1', ['b', 'c']],
  ['from the end', {}, 'cell-2', 'cell-1', ['a', 'new']],
  ['by id', { hasIds: true }, 'a', 'b', ['new', 'c']],
])('a delete and a replace %s in one reply never hit a shifted cell', async (_, { hasIds }, gone, kept, expected) => {
  const stage = await openStage();
  const cells = ['a', 'b', 'c'].map((source) => ({ cell_type: 'raw', id: hasIds && source, metadata: {}, source }));
  stage.write('n.ipynb', { nbformat: 4, cells });
  const edit = (input) => ({ tool: 'NotebookEdit', input: { notebook_path: 'n.ipynb', ...input } });
  stage.model.play(
    [{ tool: 'read_file', input: { path: 'n.ipynb' } }],
    [edit({ cell_id: gone, edit_mode: 'delete' }), edit({ cell_id: kept, new_source: 'new' })],
  );
  await stage.claw(['-p', 'Work']);
  expect(JSON.parse(stage.read('n.ipynb')).cells.flatMap(({ source }) => source)).toEqual(expected);
  expect(stage.results().at(-1).isError).toBe(!expected.includes('new'));
});

const LONG = Array.from({ length: 60 }, (_, index) => `const value${index + 1} = ${index + 1};\n`).join('');
const renames = (...paths) =>
  call('edit_file', { edits: paths.map((path) => ({ path, old_string: 'old', new_string: 'new' })) });

async function withOldFiles(...names) {
  const stage = await openStage();
  for (const name of names) stage.write(name, 'PRIVATE\nold\n');
  return { ...stage, changed: () => names.filter((name) => stage.read(name).includes('new')) };
}

describe('a call with several edits', () => {
  test.each([
    ['a rule on editing', 'b', ['--disallowedTools', 'Edit(./b)']],
    ['a rule on reading', 'b', ['--disallowedTools', 'Read(./b)']],
    ['a rule on all reading', 'b', ['--disallowedTools', 'Read']],
    ['a protected file', '.git/hooks/pre-commit', []],
    ['a file outside the workspace', '../home/b', []],
  ])('is stopped as a whole by %s, and shows nothing of the file', async (_, second, flags) => {
    const stage = await withOldFiles('a', second);
    stage.model.play([renames('a', second)]);
    await stage.claw(['-p', 'Work', ...flags], { env: { TMPDIR: stage.file('.git') } });
    expect(stage.results()).toEqual([{ isError: true, text: expect.not.stringContaining('PRIVATE') }]);
    expect(stage.changed()).toEqual([]);
  });

  test('does not get around a rule that asks before a read', async () => {
    const stage = await withOldFiles('a', 'b');
    stage.write('../home/.claude/settings.json', { permissions: { ask: ['Read(./b)'] } });
    stage.model.play([renames('a', 'b')]);
    await stage.claw(['-p', 'Work']);
    expect(stage.results()[0].text).toMatch(/again\.\nEdit 2: b has not been read\. Read it with read_file first\.$/);
    expect(stage.changed()).toEqual([]);
  });

  test("shows each file to hooks, and brings each folder's instructions", async () => {
    const stage = await withOldFiles('a', 'sub/b', 'guarded');
    stage.write('sub/AGENTS.md', 'Mind the HERON.');
    const on = (command) => [{ matcher: 'Edit', hooks: [{ type: 'command', command }] }];
    const hooks = { PreToolUse: on(`! grep -q 'file_path":"[^"]*guarded' || exit 2`), PostToolUse: on('cat >> log') };
    stage.write('../home/.claude/settings.json', { hooks });
    stage.model.play([renames('a', 'guarded')], [renames('a', 'sub/b')]);
    await stage.claw(['-p', 'Work']);
    expect(stage.results().map(({ isError }) => isError)).toEqual([true, false]);
    expect(stage.changed()).toEqual(['a', 'sub/b']);
    const events = stage.read('log').trim().split('\n');
    expect(events.map((line) => JSON.parse(line).tool_input)).toEqual(
      ['a', 'sub/b'].map((path) => ({ path, file_path: stage.file(path), old_string: 'old', new_string: 'new' })),
    );
    expect(JSON.stringify(stage.model.requests.at(-1).body.messages)).toContain('HERON');
  });

  test("is not allowed by a hook's yes to one of them, and takes a hook's rewrite of one", async () => {
    const stage = await withOldFiles('a', 'b', 'c');
    const answer = (name, output) => ({
      type: 'command',
      if: `Edit(./${name})`,
      command: `echo '${JSON.stringify({ hookSpecificOutput: output })}'`,
    });
    const updatedInput = { file_path: stage.file('c'), old_string: 'old', new_string: 'newer' };
    const hooks = [answer('a', { permissionDecision: 'allow' }), answer('b', { updatedInput })];
    stage.write('../home/.claude/settings.json', { hooks: { PreToolUse: [{ hooks }] } });
    stage.model.play([renames('a', 'b')]);
    await stage.claw(['-p', 'Work', '--permission-mode', 'prompt']);
    expect(stage.changed()).toEqual([]);
    stage.model.play([renames('a', 'b')]);
    await stage.claw(['-p', 'Work']);
    expect(stage.changed()).toEqual(['a', 'c']);
  });

  test('is approved once, with every path and every diff', async () => {
    const stage = await withOldFiles('a', 'b');
    const requests = [];
    const approve = async (request) => (requests.push(request), { decision: 'once' });
    const session = await createSession({
      cwd: stage.cwd,
      env: stage.env,
      settings: { permissionMode: 'prompt' },
      approve,
    });
    onTestFinished(() => session.close());
    stage.model.play([renames('a', 'b')]);
    await Array.fromAsync(session.prompt('Work'));
    const views = ['a', 'b'].map((path) => ({ path, patch: expect.stringContaining('-old\n+new') }));
    expect(requests).toMatchObject([{ summary: 'a, b', rules: ['Edit(/a)', 'Edit(/b)'], views }]);
    expect(stage.changed()).toEqual(['a', 'b']);
  });

  test('is undone in one step', async () => {
    const stage = await withOldFiles('a', 'sub/b');
    stage.model.play([renames('a', 'sub/b')]);
    await stage.claw(['-p', 'Work']);
    expect(stage.changed()).toEqual(['a', 'sub/b']);
    await stage.claw(['undo', '--yes']);
    expect(stage.changed()).toEqual([]);
  });

  test('takes null and quoted flags in an edit, and refuses a field that it would ignore', async () => {
    const stage = await withOldFiles('a', 'b');
    const edit = (more) => [
      call('edit_file', { path: 'a', edits: [{ old_string: 'old', new_string: 'new', ...more }] }),
    ];
    stage.model.play(edit({ file_path: 'b' }), edit({ path: null, replace_all: 'true' }));
    await stage.claw(['-p', 'Work']);
    expect(stage.results().map(({ text }) => text)).toEqual([
      expect.stringContaining('file_path: no such field'),
      expect.stringContaining('Edited a at line 2.'),
    ]);
  });

  test('masks the secrets around it', async () => {
    const stage = await openStage();
    const secret = 'API_TOKEN=q8Zr4LmX0vB7nT2cK9sW\n';
    stage.write('sub/.env', `${secret}MODE=old\n`);
    stage.model.play([renames('sub/.env')]);
    await stage.claw(['-p', 'Work']);
    expect(stage.results()[0].text).toMatch(/1\tAPI_TOKEN=(?!q8Z).*\n2\tMODE=new$/);
    expect(stage.read('sub/.env')).toBe(`${secret}MODE=new\n`);
  });
});

describe('a second read', () => {
  const read = (more = {}) => call('read_file', { path: 'a.ts', ...more });
  async function withLongFile() {
    const stage = await openStage();
    stage.write('a.ts', LONG);
    return { ...stage, wasWhole: () => stage.results().at(-1).text.includes('value30 ') };
  }

  test('is short after a mention and a resume, but a mention is always whole', async () => {
    const stage = await withLongFile();
    await stage.claw(['-p', 'See @a.ts']);
    stage.model.play([read()]);
    await stage.claw(['-p', 'Again', '--continue']);
    expect(stage.wasWhole()).toBe(false);
    await stage.claw(['-p', 'And @a.ts', '--continue']);
    expect(JSON.stringify(stage.model.requests.at(-1).body.messages.at(-1))).toContain('value30 ');
  });

  test('is whole after a compaction, which does not forbid a write', async () => {
    const stage = await withLongFile();
    stage.write('b.ts', LONG);
    stage.write('c.ts', LONG.repeat(20));
    stage.model.play([read(), read({ path: 'b.ts' }), read({ path: 'c.ts' })], [read({ limit: 1 })]);
    await stage.claw(['-p', 'Work']);
    expect((await stage.claw(['-p', '/compact', '--continue'])).stdout).toContain('full history');
    stage.model.play([call('write_file', { path: 'b.ts', content: '' }), read()]);
    await stage.claw(['-p', 'Again', '--continue']);
    expect(stage.wasWhole()).toBe(true);
    expect(stage.read('b.ts')).toBe('');
  });

  test('is whole after a rewind to before the first, and short after one that keeps it', async () => {
    const stage = await withLongFile();
    const session = await openSession(stage);
    const { conversation } = session.host;
    const readAfterRewind = async (prompt: number) => {
      conversation.rewind({ beforePrompt: conversation.prompts()[prompt].id });
      stage.model.play([read()]);
      await runTurn(session, 'Again');
      return stage.wasWhole();
    };
    await runTurn(session, 'Hello');
    stage.model.play([read()]);
    for (const text of ['Read', 'Thanks']) await runTurn(session, text);
    expect([await readAfterRewind(2), await readAfterRewind(1)]).toEqual([false, true]);
  });

  test('does not show the middle of a private key that has changed', async () => {
    const stage = await openStage();
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const lines = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString().split('\n');
    stage.write('a.ts', lines.join('\n'));
    stage.model.play([read()], () => (stage.write('a.ts', lines.with(12, `${lines[12]} `).join('\n')), [read()]));
    await stage.claw(['-p', 'Work']);
    expect(stage.results().at(-1).text).toMatch(/^13\t\[claw-masked:/m);
    expect(JSON.stringify(stage.model.requests)).not.toContain(lines[12]);
  });

  test('is whole for a subagent', async () => {
    const stage = await withLongFile();
    stage.model.play([read()], [call('Agent', { description: 'd', prompt: 'p' })], [read()]);
    await stage.claw(['-p', 'Work']);
    expect(stage.results().filter(({ text }) => text.includes('value30 '))).toHaveLength(2);
  });

  test('of the other half, in the same reply, allows a write', async () => {
    const stage = await withLongFile();
    stage.model.play([read({ limit: 30 }), read({ offset: 31 })], [call('write_file', { path: 'a.ts', content: '' })]);
    await stage.claw(['-p', 'Work']);
    expect(stage.read('a.ts')).toBe('');
  });
});
