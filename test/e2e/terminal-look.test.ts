import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { openChat } from '../support/chat.ts';
import { PALETTES } from '../support/palettes.ts';
import { openStage } from '../support/stage.ts';
import { KEYS } from '../support/virtual-terminal.ts';

const call = (tool, input) => ({ tool, input });
const bash = (command, more = {}) => call('bash', { command, ...more });
const read = (path) => call('read_file', { path });

/** The cell at which `word` starts, or a given column, in the first row that has `inRow`. */
function cellAt(chat, inRow, word) {
  const rows = chat.text().split('\n');
  const y = rows.findIndex((row) => row.includes(inRow));
  return chat.terminal.buffer.active.getLine(y).getCell(typeof word === 'number' ? word : rows[y].indexOf(word));
}

function channelsOf(cell) {
  expect(cell.isBgRGB()).toBe(true);
  return [16, 8, 0].map((shift) => (cell.getBgColor() >> shift) & 255);
}

async function editedChat(options) {
  const stage = await openStage();
  stage.write('sum.ts', 'export const total = price + tax;\n');
  stage.model.play([call('edit_file', { path: 'sum.ts', old_string: 'tax', new_string: 'duty' })]);
  const chat = await openChat(stage, options);
  chat.send('rename it');
  await chat.settles('Done.');
  return chat;
}

describe('a diff and a prompt', () => {
  test.each(['dark', 'light'])('are tinted to suit a %s terminal', async (theme) => {
    const chat = await editedChat({ palette: PALETTES[theme], env: { COLORTERM: 'truecolor' } });
    const [added, word, removed, prompt] = [
      cellAt(chat, 'duty', 'price'),
      cellAt(chat, 'duty', 'duty'),
      cellAt(chat, '+ tax', 'price'),
      cellAt(chat, 'rename it', 79),
    ].map(channelsOf);
    for (const [, green] of [added, word, removed, prompt]) expect(green > 128).toBe(theme === 'light');
    expect(added[1]).toBeGreaterThan(added[0]);
    expect(removed[0]).toBeGreaterThan(removed[1]);
    expect(word[1] - word[0]).toBeGreaterThan(added[1] - added[0]);
    expect(channelsOf(cellAt(chat, 'duty', 79))).toEqual(added);
    expect(cellAt(chat, 'duty', 'const').getFgColor()).toBe(5);
    expect(cellAt(chat, 'Done.', 40).isBgDefault()).toBe(true);
  });

  test('have only the 256 colours of a terminal that claims no more', async () => {
    const chat = await editedChat({ palette: PALETTES.light });
    expect(cellAt(chat, 'duty', 'price').isBgPalette()).toBe(true);
    expect(chat.output()).not.toContain('48;2;');
  });

  test.each([
    ['has 16 colours', { palette: PALETTES.dark, env: { TERM: 'xterm' } }],
    ['does not tell its background', { env: { COLORTERM: 'truecolor' } }],
  ])('have no tints where the terminal %s', async (_name, options) => {
    const chat = await editedChat(options);
    expect(chat.output()).not.toContain('48;');
    expect([cellAt(chat, 'duty', 'const'), cellAt(chat, '+ tax', 'const')].map((it) => it.getFgColor())).toEqual([
      2, 1,
    ]);
    expect(cellAt(chat, 'duty', 'duty').isInverse()).toBeTruthy();
    expect(cellAt(chat, 'duty', 'price').isInverse()).toBeFalsy();
  });

  test('still stand out with NO_COLOR', async () => {
    const chat = await editedChat({ palette: PALETTES.dark, env: { NO_COLOR: '1', COLORTERM: 'truecolor' } });
    // oxlint-disable-next-line no-control-regex
    expect(chat.output()).not.toMatch(/\x1b\[[34]\d[;m]/);
    expect(cellAt(chat, 'duty', 'duty').isInverse()).toBeTruthy();
    expect(cellAt(chat, 'rename it', 0).isInverse()).toBeTruthy();
  });
});

test("the terminal's answers are not typed, and a change of theme changes the tints", async () => {
  const stage = await openStage();
  const palette = { ...PALETTES.dark };
  const chat = await openChat(stage, { palette, env: { COLORTERM: 'truecolor' } });
  Object.assign(palette, PALETTES.light);
  chat.type('\x1b[?997;2n\x1bP>|kitty(0.40)\x1b\\\x1b[O\x1b[I');
  await chat.until(() => chat.output().split('\x1b]11;?').length === 3);
  chat.send('hello');
  await chat.settles('Done.');
  expect(stage.model.requests[0].body.messages[0].content.at(-1).text).toBe('hello');
  expect(Math.min(...channelsOf(cellAt(chat, 'hello', 10)))).toBeGreaterThan(200);
});

test('reads and searches share a row across steps, housekeeping has none, and a failure has its own', async () => {
  const stage = await openStage();
  const many = Array.from({ length: 30 }, (_, index) => `file-${index}.txt`);
  for (const name of ['a.txt', 'b.txt', ...many]) stage.write(name, 'needle\n');
  stage.model.play(
    [read('a.txt')],
    [call('ToolSearch', { query: 'select:Sleep' })],
    [call('grep_search', { pattern: 'needle' })],
    [read(`${stage.cwd}/b.txt`), read('a.txt')],
    [read('missing.txt')],
    many.map(read),
  );
  const chat = await openChat(stage);
  chat.send('look');
  await chat.settles('Done.');
  const rows =
    /✓ Read a\.txt, b\.txt · Search needle\n\n✗ Read missing\.txt\n {2}│ .+\n\n✓ Read (.+) \+(\d+) more\n\nDone/;
  const [, named, more] = rows.exec(chat.text()) ?? [chat.text()];
  expect(named.split(', ').length + Number(more)).toBe(30);
  expect(chat.output()).not.toMatch(/ToolSearch|Load tools|read_file/);
  chat.type(KEYS.ctrl('d'));
  await chat.exited;

  const resumed = await openChat(stage, { args: ['--continue'] });
  expect(resumed.text()).toMatch(rows);
});

test("a command shows its last lines, also ones in brackets, and none of claw's notes to the model", async () => {
  const stage = await openStage();
  stage.write('run-tests', '#!/bin/sh\nseq -f "ok %g - the test passes" 400; echo "# pass 400"\n', 0o755);
  stage.model.play(
    [bash("seq 20; echo '[1, 2]'")],
    [bash('true')],
    [bash('seq 10')],
    [bash('echo "stdin is not a tty"; exit 3')],
    [bash('./run-tests')],
    [bash('echo ready; sleep 600', { wait_for: 'ready' })],
  );
  const chat = await openChat(stage);
  chat.send('go');
  await chat.settles('Done.');
  const sent = JSON.stringify(stage.results());
  for (const note of ['(no output)', 'If it needs a terminal', 'to read or search', 'This is job 1']) {
    expect(sent).toContain(note);
    expect(chat.text()).not.toContain(note);
  }
  expect(chat.text()).toContain(
    "echo '[1, 2]'\n  ⋮ ctrl+o shows more\n  │ 17\n  │ 18\n  │ 19\n  │ 20\n  │ [1, 2]\n\n✓ Run true\n",
  );
  expect(chat.text()).toContain('✓ Run seq 10\n  │ 1\n  │ 2\n');
  expect(chat.text()).toContain('exit 3 · Exit code 3\n  │ stdin is not a tty\n\n');
  expect(chat.text()).toContain('  │ # pass 400\n\n● Run echo ready; sleep 600 · in the background\n  │ ready\n');

  chat.send('!echo "not a tty"; exit 4');
  await chat.settles('  │ not a tty\n  Exit code 4');
});

test('a failed call shows its cause and not what the model should do next, and a script keeps its lines apart', async () => {
  const stage = await openStage();
  stage.write('.claw/settings.json', { permissions: { deny: ['Bash(rm:*)'] } });
  stage.model.play(
    [bash('rm a.txt')],
    [call('bash', { line: 'ls' })],
    [bash('true', { terminal: true })],
    [bash('', { job: 1, stop: true })],
    [bash('late\n', { job: 1 })],
    [bash('echo one\n  echo two\n')],
    [bash('echo started; sleep 600')],
  );
  const chat = await openChat(stage, { columns: 120 });
  chat.send('go');
  await chat.sees('  │ started');
  chat.type(KEYS.escape);
  await chat.settles('Interrupted.');
  expect(chat.text()).toMatch(/│ Permission denied\. .*Bash\(rm:\*\)/);
  expect(chat.text()).toContain('│ Invalid input for bash: command: missing, expected string.\n\n');
  expect(chat.text()).toContain('✗ Run late\n  │ Nothing was typed: the job has ended.\n\n');
  expect(chat.text()).toContain('✓ Run echo one ↵ echo two\n');
  expect(chat.text()).toMatch(/sleep 600 · Cancelled.*\n {2}│ started\n\n! Interrupted/);
});

test('paths are links, in calls and in replies, and only if they are files of the project', async () => {
  const stage = await openStage();
  const [spaced, main] = ['my notes #1.txt', 'src/__init__.py'].map((name) => stage.write(name, 'x\n'));
  stage.model.play([read('my notes #1.txt')], 'See `src/__init__.py:1`, `gone.py` and `/etc/passwd`. Done.');
  const chat = await openChat(stage);
  chat.send('look');
  await chat.settles('Done.');
  // oxlint-disable-next-line no-control-regex
  const targets = new Set(Array.from(chat.output().matchAll(/\x1b]8;;([^\x1b]+)/g), ([, url]) => url));
  expect([...targets]).toEqual([spaced, main].map((file) => pathToFileURL(file).href));
});

test('the rule spans the window, and the footer follows the branch', async () => {
  const stage = await openStage();
  stage.model.play([bash('git switch -qc topic')]);
  const chat = await openChat(stage, { columns: 110 });
  expect(chat.screen()).toContain(`${'── project '.padEnd(110, '─')}\n❯`);
  expect(chat.screen()).toContain(' · main · ');
  chat.send('branch');
  await chat.settles(' · topic · ');
});

test('a finished to-do list is printed once, and does not come back', async () => {
  const stage = await openStage();
  const list = (status) => [call('TodoWrite', { todos: [{ content: 'Ship it', activeForm: 'Shipping', status }] })];
  stage.model.play(list('in_progress'), list('completed'), 'First.', [bash('until [ -e go ]; do sleep 0.05; done')]);
  const chat = await openChat(stage);
  chat.send('one');
  await chat.settles('First.');
  chat.send('two');
  await chat.sees('● Run until');
  expect(chat.count('Ship it')).toBe(1);
  expect(chat.text()).toContain('✓ Ship it\n\nFirst.');
  stage.write('go', '');
});

test('a turn ends with its time, its cost and the files that it left changed', async () => {
  const stage = await openStage();
  stage.write('kept.txt', 'one\n');
  const edit = (from, to) => [call('edit_file', { path: 'kept.txt', old_string: from, new_string: to })];
  stage.model.play(
    [
      call('write_file', { path: 'deep/new.txt', content: 'x' }),
      bash('echo y > made.txt; git add -A; git commit -qm x'),
    ],
    edit('one', 'two'),
    edit('two', 'one'),
    'First.',
    'Second.',
  );
  const chat = await openChat(stage);
  chat.send('one');
  await chat.settles('First.');
  expect(chat.text()).toMatch(/First\.\n\n◆ [\d.]+s · \$0\.\d+ · 2 files changed: deep\/new\.txt, made\.txt\n/);
  chat.send('two');
  await chat.settles('Second.');
  expect(chat.text()).toMatch(/Second\.\n\n◆ [\d.]+s · \$0\.\d+\n/);
  chat.send('/version');
  await chat.until(() => /❯ \/version\n\n.*\d\.\d/.test(chat.text()));
  expect(chat.count('◆')).toBe(2);
});

test("a folder of generated files does not crowd a turn's other files out of its last row", async () => {
  const stage = await openStage();
  stage.model.play([bash('mkdir api; touch api/page-{1..20}.html zone.ts')], 'Built.');
  const chat = await openChat(stage);
  chat.send('build');
  await chat.settles('Built.');
  expect(chat.text()).toContain('21 files changed: zone.ts, api/');
});
