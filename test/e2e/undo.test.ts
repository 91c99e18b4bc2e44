import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createSession } from '../../src/host/session/create-session.ts';
import { lastSent, openChat } from '../support/chat.ts';
import { openStage } from '../support/stage.ts';
import { KEYS } from '../support/virtual-terminal.ts';

const bash = (command) => [{ tool: 'bash', input: { command } }];
const write = (path, content) => [{ tool: 'write_file', input: { path, content } }];
const FULL_ACCESS = ['--permission-mode', 'danger-full-access'];

test.each([true, false])(
  'claw undo takes back what tools and commands did, and can be reversed (git: %s)',
  async (git) => {
    const stage = await openStage({ git });
    stage.write('a.txt', 'one\n');
    stage.write('b.txt', 'two\n');
    stage.model.play(write('new/c.txt', 'three\n'), bash('echo changed > a.txt; rm b.txt'));
    await stage.claw(['-p', 'Change things', ...(git ? [] : FULL_ACCESS), '--allowedTools', 'Bash']);

    const unconfirmed = await stage.claw(['undo']);
    expect(unconfirmed.exitCode).toBe(1);
    expect(stage.read('a.txt')).toBe('changed\n');
    expect(unconfirmed.stderr).toMatch(/-changed\n\+one[^]*--yes/);

    const undone = await stage.claw(['undo', '--yes']);
    expect(undone.stdout).toMatch(/-changed\n\+one[^]*Took back the prompt "Change things" \(3 files\)/);
    expect(stage.read('a.txt')).toBe('one\n');
    expect(stage.read('b.txt')).toBe('two\n');
    expect(stage.exists('new')).toBe(false);
    await stage.claw(['undo', '--yes']);
    expect(stage.read('a.txt')).toBe('changed\n');
    expect(stage.exists('b.txt')).toBe(false);
    expect(stage.read('new/c.txt')).toBe('three\n');
  },
);

test('claw undo stops at a conflict, unless told to skip it', async () => {
  const stage = await openStage();
  stage.model.play(write('a', 'x'), write('b', 'x'));
  await stage.claw(['-p', 'Write']);
  stage.write('a', 'mine');
  const stopped = await stage.claw(['undo', '--yes']);
  expect(stopped.exitCode).toBe(1);
  expect(stage.exists('b')).toBe(true);
  expect(stopped.stderr).toMatch(/conflict[^]*- a\n/);
  await stage.claw(['undo', '--yes', '--skip-conflicts']);
  expect(stage.read('a')).toBe('mine');
  expect(stage.exists('b')).toBe(false);
});

test('a prompt that was killed during a command can be undone', async () => {
  const stage = await openStage();
  stage.write('precious', 'only copy');
  stage.model.play(write('made', 'x'), bash('rm precious; sleep 30'));
  const run = stage.claw(['-p', 'Tidy up', ...FULL_ACCESS]);
  await vi.waitUntil(() => !stage.exists('precious'), 30_000);
  run.kill('SIGKILL');
  await run;
  await stage.claw(['undo', '--yes']);
  expect(stage.read('precious')).toBe('only copy');
  expect(stage.exists('made')).toBe(false);
});

test('/rewind returns files, the conversation or both, and /undo reverses it', async () => {
  const stage = await openStage();
  const answers = [];
  const ask = async () => [answers.shift()];
  const session = await createSession({ cwd: stage.cwd, env: stage.env, interactive: true, ask });
  onTestFinished(() => session.close());
  const say = (text, ...replies) => (answers.push(...replies), Array.fromAsync(session.prompt(text)));
  const state = () => [stage.read('a'), session.host.conversation.prompts().length];
  for (const text of ['first', 'second', 'third']) {
    stage.model.play(write('a', text), 'Done.');
    await say(text);
  }

  await say('/rewind', '2', 'both', 'no');
  expect(state()).toEqual(['third', 3]);
  expect(await say('/rewind', '2', 'both', 'yes')).toContainEqual({ type: 'draft', text: 'second' });
  expect(state()).toEqual(['first', 1]);
  await say('/undo', 'yes');
  expect(state()).toEqual(['third', 3]);
  await say('/rewind 3 files', 'yes');
  expect(state()).toEqual(['second', 3]);
  await say('next');
  expect(JSON.stringify(stage.model.requests.at(-1).body.messages.at(-1))).toContain('The user took back');
  await say('/rewind 1 conversation --yes');
  expect(state()).toEqual(['second', 0]);
});

test('a name that is too long for a file is no fault of the checkpoint', async () => {
  const stage = await openStage();
  stage.model.play([{ tool: 'write_file', input: { path: 'x'.repeat(300), content: '' } }]);
  const { stderr } = await stage.claw(['-p', 'Go.']);
  expect(stage.results()[0].isError).toBe(true);
  expect(stderr).toBe('');
});

test.runIf(process.platform === 'linux')('a change under a name that is not UTF-8 is reported', async () => {
  const stage = await openStage();
  for (const name of ['café', 'déjà']) fs.writeFileSync(Buffer.from(stage.file(name), 'latin1'), '');
  stage.write('real\uFFFD', 'kept');
  stage.model.play([{ tool: 'bash', input: { command: 'rm caf* real*' } }]);
  await stage.claw(['-p', 'Go.']);
  const { stdout } = await stage.claw(['undo', '--yes']);
  expect(stdout.match(/^- .*/gm)).toEqual(['- caf\uFFFD (its name is not UTF-8)']);
  expect(stage.read('real\uFFFD')).toBe('kept');
});

test('claw undo takes paths, from wherever it is run', async () => {
  const stage = await openStage();
  const odd = `it's "2" --yes`;
  stage.model.play(write(`src/${odd}`, 'x'), write('src/b', 'x'), write('docs/c', 'x'), write('d', 'x'));
  await stage.claw(['-p', 'Write']);
  await stage.claw(['undo', odd, '../docs', '--yes'], { cwd: stage.file('src') });
  expect([`src/${odd}`, 'src/b', 'docs', 'd'].filter(stage.exists)).toEqual(['src/b', 'd']);
  const { exitCode, stderr } = await stage.claw(['undo', 'other', '--yes']);
  expect(exitCode).toBe(1);
  expect(stderr).toBe('No step changed other. /changes lists what did change.');
});

test('what only coincided with a command is listed under it, and can be left out', async () => {
  const stage = await openStage();
  stage.write('test.sh', 'echo > coincided');
  stage.model.play(write('a', 'x'), bash('sh test.sh'));
  await stage.claw(['-p', 'Test']);
  const shown = await stage.claw(['-p', '/changes', '--continue']);
  expect(shown.stdout).toMatch(/\+x\n[^]*Perhaps not claw's, changed while `sh test.sh` ran:\n- coincided/);
  await stage.claw(['undo', '--yes', '--skip-unsure']);
  expect(stage.exists('a')).toBe(false);
  expect(stage.exists('coincided')).toBe(true);
});

test('a file that the person saves during npm test survives claw undo --yes', async () => {
  const stage = await openStage();
  stage.write('package.json', { scripts: { test: 'touch started; until [ -e saved ]; do sleep 0.05; done' } });
  stage.write('.npmrc', 'update-notifier=false');
  stage.write('notes.md', 'old\n');
  stage.model.play(write('a', 'x'), bash('npm test'));
  const run = stage.claw(['-p', 'Test']);
  await vi.waitUntil(() => stage.exists('started'), 30_000);
  stage.write('notes.md', 'mine\n');
  stage.write('saved', '');
  await run;
  const { stdout } = await stage.claw(['undo', '--yes']);
  expect(stdout).toMatch(/Left as it is[^]*- notes.md \(changed while `npm test` ran\)/);
  expect([stage.exists('a'), stage.read('notes.md')]).toEqual([false, 'mine\n']);
});

test('a command that would destroy what has no copy needs a yes, except with full access', async () => {
  const stage = await openStage();
  fs.truncateSync(stage.write('big.db', ''), 40_000_000);
  stage.model.play(bash('rm big.db'), 'Done.', bash('rm big.db'));
  await stage.claw(['-p', 'Tidy up']);
  expect(stage.results()[0].text).toMatch(/needs approval.*undo cannot bring back: big.db \(over 32 MB\)/);
  expect(stage.exists('big.db')).toBe(true);
  await stage.claw(['-p', 'Tidy up', ...FULL_ACCESS]);
  expect((await stage.claw(['undo', '--yes'])).stdout).toContain('- big.db (over 32 MB)');
});

test('in the sandbox, a deleted repository comes back without the hook that a command planted', async () => {
  const stage = await openStage();
  stage.git('commit', '-q', '--allow-empty', '-m', 'first');
  const plant =
    "git config core.fsmonitor 'touch ran'; echo 'touch ran' > .git/hooks/pre-commit; chmod +x .git/hooks/*";
  stage.model.play(bash(plant), bash('rm -rf .git'));
  await stage.claw(['-p', 'Start again']);
  expect(stage.exists('.git')).toBe(false);
  await stage.claw(['undo', '--yes']);
  stage.git('commit', '-q', '--allow-empty', '-m', 'second');
  expect(stage.git('log', '--format=%s')).toBe('second\nfirst');
  expect(stage.git('status', '--short')).toBe('');
});

const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('');

async function stageChanges() {
  const stage = await openStage();
  stage.write('app.txt', LINES);
  stage.model.play(
    bash("sed -i 's/^line 2$/good/; s/^line 20$/bad/' app.txt"),
    write('extra.txt', 'extra\n'),
    'Edited.',
  );
  return stage;
}

test('/changes rejects a hunk with a reason, and the model hears of both', async () => {
  const stage = await stageChanges();
  const chat = await openChat(stage);
  chat.send('Edit');
  await chat.settles('Edited.');
  chat.send('/changes');
  await chat.asks('Changes of the prompt "Edit"');
  expect(chat.screen()).toMatch(
    /❯ keep +app.txt changed in 2 hunks \+2 -2\n +keep +extra.txt created \+1 -0[^]*2 \+ good/,
  );
  chat.type(`l${KEYS.down}rnever mind`);
  await chat.sees('Why? never mind');
  chat.type(KEYS.escape);
  await chat.sees('r gives a reason');
  chat.type(`rkeep line 20${KEYS.enter}`);
  await chat.sees('"keep line 20"');
  expect(chat.screen()).toMatch(/partly app.txt.*\n +keep +line 2 .*\n❯ reject +line 20 [^]*✗ 20 \+ bad/);
  chat.type(KEYS.enter);
  await chat.settles('Rejected part of 1 file.');
  expect(stage.read('app.txt')).toEqual(LINES.replace('line 2\n', 'good\n'));
  expect(stage.exists('extra.txt')).toBe(true);

  chat.send('Go on');
  await chat.settles('Done.');
  expect(lastSent(stage)).toMatch(/app.txt:.*-line 20\\n\+bad.*reason: keep line 20/);
  expect(lastSent(stage)).not.toContain('good');
});

test('/undo and /rewind use the same view, where a typed "no" is a no', async () => {
  const stage = await stageChanges();
  const chat = await openChat(stage);
  chat.send('Edit');
  await chat.settles('Edited.');
  chat.send('/undo');
  await chat.asks('Take back the prompt "Edit" (2 files)?');
  chat.send('no');
  await chat.settles('Nothing was changed.');

  chat.send('/rewind');
  await chat.asks('prompt 1, just now, 2 files');
  chat.type(KEYS.enter);
  await chat.asks('Files only');
  chat.type('2');
  await chat.asks('reject extra.txt created');
  chat.type(`${KEYS.down} ${KEYS.enter}`);
  await chat.settles('Took back everything since "Edit" (1 file).');
  expect(stage.read('app.txt')).toEqual(LINES);
  expect(stage.exists('extra.txt')).toBe(true);
});

test('without the terminal, /changes asks hunk by hunk, and "all" spans the conversation', async () => {
  const stage = await stageChanges();
  const answers = ['each', 'explain', 'not good', 'keep', 'reject', 'done'];
  const asked = [];
  const ask = async ({ text }) => (asked.push(text), [answers.shift()]);
  const session = await createSession({ cwd: stage.cwd, env: stage.env, interactive: true, ask });
  onTestFinished(() => session.close());
  stage.model.play(write('later.txt', 'x'));
  for (const text of ['Edit', 'More', '/changes all', 'Go on']) await Array.fromAsync(session.prompt(text));
  expect(asked.slice(0, 2)).toEqual(['Changes of this conversation', 'Keep the change to hunk 1 of 2 in app.txt?']);
  expect(stage.read('app.txt')).toEqual(LINES.replace('line 20', 'bad'));
  expect(stage.exists('extra.txt')).toBe(false);
  expect(stage.exists('later.txt')).toBe(true);
  expect(lastSent(stage)).toMatch(/\+good.*reason: not good.*\+extra/);
});

test('a rejected secret is masked, also in a session that has not seen it before', async () => {
  const stage = await openStage();
  stage.write('api/.env', 'PORT=1\n');
  stage.model.play(bash('echo DB_PASSWORD=$(echo 7hQ2xLp9Vt4KcW8z | rev) | tee -a api/.env | cut -d= -f2 > copy.txt'));
  await stage.claw(['-p', 'Make a password']);
  const answers = ['each', 'reject', 'reject'];
  const ask = async () => [answers.shift()];
  const session = await createSession({ cwd: stage.cwd, env: stage.env, interactive: true, ask });
  onTestFinished(() => session.close());
  for (const text of ['/changes', 'Go on']) await Array.fromAsync(session.prompt(text));
  expect(stage.read('api/.env')).toBe('PORT=1\n');
  expect(lastSent(stage)).toContain('+DB_PASSWORD=');
  expect(lastSent(stage)).not.toContain('z8WcK4tV9pLx2Qh7');
});

test('the model hears what went back in git', async () => {
  const stage = await openStage();
  stage.git('commit', '-q', '--allow-empty', '-m', 'first');
  stage.model.play(bash('git commit --allow-empty -m second'));
  await stage.claw(['-p', 'Commit']);
  for (const text of ['/undo --yes', 'Go on']) await stage.claw(['-p', text, '--continue']);
  expect(stage.git('log', '--format=%s')).toBe('first');
  expect(lastSent(stage)).toMatch(/main goes back to \w+\\n +without \w+ second/);
});

/** On main, with a branch `topic` that changes `shared`, adds `added` and removes `gone`. */
async function openBranches(objectFormat = 'sha1') {
  const stage = await openStage({ git: false });
  stage.git('init', '-q', '-b', 'main', `--object-format=${objectFormat}`);
  const commit = (files: Record<string, string>) => {
    for (const [name, content] of Object.entries(files)) stage.write(name, content);
    stage.git('add', '-A');
    stage.git('commit', '-qm', 'Change');
  };
  commit({ shared: '1\n2\n3\n4\n5\n', gone: 'gone\n', notes: 'notes\n' });
  stage.git('switch', '-qc', 'topic');
  stage.git('rm', '-q', 'gone');
  commit({ shared: 'topic\n2\n3\n4\n5\n', 'sub/addéd': 'added\n' });
  stage.git('switch', '-q', 'main');
  commit({ shared: '1\n2\n3\n4\nmain\n' });
  stage.git('gc', '-q');
  const changesBy = async (command: string) => {
    stage.model.play(bash(command));
    await stage.claw(['-p', 'Go']);
    return String((await stage.claw(['-p', '/changes', '--continue'])).stdout);
  };
  return { stage, commit, changesBy };
}

test.each([
  ['git checkout topic', 'sha1'],
  ['git merge topic', 'sha1'],
  ['git rebase topic', 'sha256'],
])("the files that %s writes are claw's (%s)", async (command, objectFormat) => {
  const { stage, changesBy } = await openBranches(objectFormat);
  const shown = await changesBy(command);
  expect(shown).toMatch(/^\+topic$/m);
  expect(shown).not.toContain('Perhaps');
  await stage.claw(['undo', '--yes', '--skip-unsure']);
  expect([stage.read('shared'), stage.git('status', '-sb')]).toEqual(['1\n2\n3\n4\nmain\n', '## main']);
});

test('so are those of a stash, of its return and of a conflict', async () => {
  const { stage, commit, changesBy } = await openBranches();
  commit({ shared: 'main\n2\n3\n4\n5\n' });
  stage.write('notes', 'mine\n');
  stage.write('untracked', 'new\n');
  for (const [command, line] of [
    ['git stash -u', '-new'],
    ['git stash pop', '+mine'],
    ['git merge topic', '+<<<<<<< HEAD'],
  ]) {
    const shown = await changesBy(command);
    expect(shown).toContain(line);
    expect(shown).not.toContain('Perhaps');
  }
});

test('a file that git only took in, or never saw, stays in doubt', async () => {
  const { stage, changesBy } = await openBranches();
  // A file's time moves in ticks, and a person's save is not in the same tick as the `git add`.
  stage.write('.git/save.sh', 'echo mine > $1; sleep 0.05');
  const shown = await changesBy('sh .git/save.sh notes; git commit -am x; git merge topic; sh .git/save.sh other');
  expect(/Perhaps not claw's.*\n((- .*\n)+)/.exec(shown)?.[1].trim().split('\n').sort()).toEqual([
    '- notes',
    '- other',
  ]);
});
