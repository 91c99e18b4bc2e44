import fs from 'node:fs';
import os from 'node:os';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LARGE, openProject } from './project.ts';

const STATE =
  'git symbolic-ref -q HEAD || true; git rev-parse HEAD; git for-each-ref refs/heads refs/tags; git stash list; git status --porcelain; git fsck --no-dangling 2>&1';

function openRepository(setUp = 'true', filler = 0, init = '') {
  const project = openProject({ a: 'one\n', b: 'one\n', '.gitignore': 'filler\n' }, filler);
  project.sh(`git init -q -b main ${init}; git add .; git commit -qm first; ${setUp}`);
  return {
    ...project,
    state: () => [project.sh(STATE), project.tree()],
    log: (ref = 'HEAD') => project.sh(`git log --format=%s ${ref} | xargs`),
  };
}

const TOPIC = 'git switch -qc topic; echo topic > a; echo > c; git add .; git commit -qm topic; git switch -q main';
const STASH = 'echo s1 > a; git stash -q; echo s2 > a; git stash -q';
const ORIGIN =
  'git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git push -qu origin main; sleep 1.1';
const PURGE = 'git reflog expire --expire=now --all; git gc -q --prune=now';

describe.each([0, LARGE])('with %i other files', (filler) => {
  test.each([
    ['a commit', 'echo mine > b', 'echo two > a; git commit -qam second'],
    ['a commit on a packed branch', 'git gc -q', 'echo two > a; git commit -qam second; git gc -q'],
    ['a new branch and a tag', 'true', 'git switch -qc fix/x; echo two > a; git commit -qam second; git tag -am v1 v1'],
    ['a switch', TOPIC, 'git switch -q topic'],
    ['a deleted branch whose objects are purged', `${TOPIC}; git gc -q`, `git branch -D topic; ${PURGE}`],
    [
      'a packed branch that gave way to its prefix',
      'git branch fix/x; git pack-refs --all',
      'git branch -D fix/x; git branch fix',
    ],
    ['a cleared stash', STASH, `git stash clear; ${PURGE}`],
    ['a popped stash', STASH, 'git stash pop'],
    [
      'a hard reset',
      'echo two > a; git commit -qam second; echo staged > b; git add b; echo more >> b',
      'git reset --hard HEAD~',
    ],
    ['a merge that stopped', `${TOPIC}; echo main > a; git commit -qam main`, 'git merge topic'],
    ['a rebase', `${TOPIC}; echo main > b; git commit -qam main; git switch -q topic`, 'git rebase main'],
    ['a deleted repository', `${TOPIC}; ${STASH}; git tag v1; git gc -q; echo x > b; git add b`, 'rm -rf .git'],
    ['a replaced repository', TOPIC, 'rm -rf .git && git init -b main && git add . && git commit -m fresh'],
    ['a repository that a script deleted', TOPIC, 'echo "rm -rf .git" | sh'],
  ])('%s is taken back, and so is the undo', async (_, setUp, command) => {
    const project = openRepository(setUp, filler);
    const before = project.state();
    await project.prompt(project.bash(command));
    const after = project.exists('.git') && project.state();
    expect(await project.undo()).toMatchObject({ conflicts: [], uncaptured: [] });
    expect(project.state()).toEqual(before);
    await project.undo();
    expect(project.exists('.git') && project.state()).toEqual(after);
    await project.undo();
    expect(project.state()).toEqual(before);
  });
});

test.each([
  ['a worktree', 'git worktree add -q --detach inner'],
  ['a submodule', 'git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib inner'],
])('%s that a prompt added in the project is removed, and comes back', async (_, command) => {
  const project = openRepository();
  await project.prompt(project.bash(command));
  const plan = await project.undo();
  expect(plan.changes.find((it) => it.path === 'inner/.git').details).toEqual([
    'The link to its git folder is removed',
  ]);
  expect(project.exists('inner')).toBe(false);
  expect(project.sh('git status --porcelain')).toBe('');
  await project.undo();
  expect(project.sh('cd inner; git log --format=%s; git status --porcelain')).toBe('first');
});

test('git forgets a worktree that an undo removes, with its branch, and knows both again after a redo', async () => {
  const project = openRepository();
  const state = () => [project.sh('git worktree list --porcelain'), project.state()];
  const before = state();
  await project.prompt(project.bash('git worktree add -q inner -b feature'));
  const after = state();
  for (const expected of [before, after, before]) {
    await project.undo();
    expect(state()).toEqual(expected);
  }
  project.sh('git worktree add -q inner -b feature');
  expect(project.sh('git -C inner branch --show-current')).toBe('feature');
});

test('any mix of git commands is taken back', async () => {
  const commands = [
    'echo $RANDOM > a',
    'echo $RANDOM > n; git add n',
    'git commit -am x',
    'git commit --amend -m y',
    'git switch topic',
    'git switch -c new',
    'git switch --detach',
    'git stash',
    'git stash drop',
    'git reset --hard HEAD~',
    'git branch -D topic',
    'git tag t',
    'git merge topic',
    'git pack-refs --all',
    'git rm b',
    PURGE,
  ];
  const project = openRepository(`${TOPIC}; ${STASH}`);
  const before = project.state();
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...commands), { minLength: 2, maxLength: 6 }),
    async (lines) => {
      await project.prompt(project.write('marker', ''), ...lines.map((line) => project.bash(line)));
      expect(await project.undo()).toMatchObject({ conflicts: [], uncaptured: [] });
      expect(project.state()).toEqual(before);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 10 * Number(process.env.UNDO_SEEDS ?? 2), endOnFailure: true });
});

test("a commit stays once the person has made another, and claw's edit is taken out of the files", async () => {
  const project = openRepository();
  await project.prompt(project.write('a', 'two\n'), project.bash('git switch -qc fix; git commit -qam second'));
  project.sh('echo mine > b; git commit -qam mine');
  expect((await project.undo()).uncaptured).toEqual(['fix (it has moved since)', 'HEAD (it has moved since)']);
  expect(project.log()).toBe('mine second first');
  expect(project.sh('git status --porcelain -b')).toBe('## fix\n M a');
});

test('the files of a switch stay with HEAD once the person has committed there, unless they are named', async () => {
  const project = openRepository(TOPIC);
  await project.prompt(project.bash('git switch -q topic'));
  project.sh('echo mine > b; git commit -qam mine');
  const before = project.state();
  expect((await project.plan()).changes.map(({ isSuggested }) => isSuggested)).toEqual([false, false]);
  expect(project.state()).toEqual(before);
  await project.undo(1, ['a']);
  expect(project.sh('git status --porcelain')).toBe(' M a');
});

test('an edit after a checkout that stays is taken back, and the file is as HEAD has it', async () => {
  const project = openRepository(`${ORIGIN}; ${TOPIC}; echo main > b; git commit -qam main`);
  await project.prompt(
    project.bash('git merge -q --no-edit topic'),
    project.bash('git push -q'),
    project.write('a', 'topic\nlater\n'),
  );
  expect((await project.undo()).uncaptured).toContain('a (only what changed up to the commit that HEAD stays on)');
  expect([project.read('a'), project.sh('git status --porcelain')]).toEqual(['topic\n', '']);
});

test.each([
  ['by the prompt', 'git push -q', 'true', 'it was pushed'],
  ['by the person', 'true', 'git push -q', 'it was pushed'],
  ['to an address', 'git push -q ../origin.git main', 'true', 'it may have been pushed'],
  ['to an address by the person, and fetched', 'true', 'git push -q ../origin.git main; git fetch -q', 'it was pushed'],
])('a commit that was pushed %s stays', async (_, inPrompt, byPerson, reason) => {
  const project = openRepository(ORIGIN);
  await project.prompt(project.write('a', 'two\n'), project.bash('git commit -qam second'), project.bash(inPrompt));
  project.sh(byPerson);
  expect((await project.undo()).uncaptured).toContain(`main (${reason})`);
  expect(project.log()).toBe('second first');
  expect(project.sh('git status --porcelain')).toBe(' M a');
});

test('a commit whose push failed, and a pull, are taken back', async () => {
  const older =
    'echo up > a; git commit -qam upstream; git push -q ../origin.git main; git reset -q --hard HEAD~; sleep 1.1';
  const project = openRepository(`${ORIGIN}; ${older}`);
  const before = project.state();
  await project.prompt(project.bash('git pull -q; git commit --allow-empty -m x'), project.bash('git push nowhere'));
  await project.undo();
  expect(project.state()).toEqual(before);
  expect(project.log('origin/main')).toBe('upstream first');
});

test("a lost branch and stash come back beside the person's later work", async () => {
  const project = openRepository(`${TOPIC}; ${STASH}`);
  await project.prompt(project.bash('git branch -D topic; git stash clear'));
  project.sh('echo mine > b; git commit -qam mine; echo s3 > a; git stash -q');
  await project.undo();
  expect(project.log()).toBe('mine first');
  expect(project.log('topic')).toBe('topic first');
  expect(project.sh('for i in 0 1 2; do git show stash@{$i}:a; done | xargs')).toBe('s3 s2 s1');
});

test.each([
  ['2', ''],
  ['4', ''],
  ['2', '--object-format=sha256'],
])('what the person has staged since stays (index version %s %s)', async (version, init) => {
  const project = openRepository(`git update-index --index-version ${version}`, 0, init);
  await project.prompt(project.bash('echo two > a; mkdir d; echo > d/é; git add .'));
  project.sh('echo mine > b; git add b; echo > planned; git add -N planned');
  await project.undo();
  expect(project.sh('git status --porcelain; git fsck --no-dangling')).toBe('M  b\n A planned');
});

test('a commit that only coincided with a command stays unless it is named', async () => {
  const project = openRepository();
  await project.prompt(project.bash('build', {}, () => project.sh('git commit -q --allow-empty -m mine')));
  expect((await project.plan()).changes).toMatchObject([{ path: '.git', during: 'build', isSuggested: false }]);
  await project.undo(1, ['.git']);
  expect(project.log()).toBe('first');
});

test('a fetch or a refreshed index is no step', async () => {
  const project = openRepository(ORIGIN);
  await project.prompt(project.bash('git fetch -q; git update-index --force-write-index --index-version 4'));
  expect(await project.plan()).toBeUndefined();
});

test('a new repository goes whole, unless the person has used it', async () => {
  const project = openProject({ a: '' });
  await project.prompt(project.bash('git init -q; git add .; git commit -qm first; git clone -q . copy'));
  await project.undo();
  expect(project.sh('ls -A')).toBe('a');
  await project.undo();
  project.sh('git -C copy fsck; git branch mine');
  await project.undo();
  expect(project.sh('ls -A | xargs; git fsck --no-dangling; git log --format=%s mine')).toBe('.git a\nfirst');
});

test('no hook comes back, and no setting that runs a program', async () => {
  const project = openRepository(
    'git remote add "a.b" ../x; git config core.fsmonitor ./run; echo run > .git/hooks/pre-commit',
  );
  await project.prompt(project.bash('mv .git/hooks/pre-commit hook'), project.bash('rm -rf .git'));
  const { uncaptured } = await project.undo();
  expect(uncaptured).toContain('git config core.fsmonitor=./run (it can run a program, so set it again yourself)');
  expect(project.sh('git config core.fsmonitor || git remote -v | head -1; git log --format=%s')).toBe(
    'a.b\t../x (fetch)\nfirst',
  );
  expect(project.exists('.git/hooks/pre-commit')).toBe(false);
});

test("a worktree's commit is taken back, and the other checkout's stays", async () => {
  const main = openRepository('git worktree add -q ../linked -b linked');
  const linked = openProject({}, 0, { home: main.workspace.home, name: 'linked' });
  const inMain = () => main.sh('echo mine > b; git commit -qam mine');
  await linked.prompt(linked.bash('echo two > a; git commit -qam second', {}, inMain));
  expect((await linked.undo()).paths).toEqual(['a', '.git']);
  expect(main.log()).toBe('mine first');
  expect(main.log('linked')).toBe('first');
  expect(linked.sh('git status --porcelain')).toBe('');
});

test("a replacement that ran over git's own files is taken back", async () => {
  const project = openRepository();
  const before = project.state();
  await project.prompt(project.bash("find . -type f | xargs sed -i 's/x/y/; s/^one/two/; s/gitignore/ignore/'"));
  expect(() => project.sh('git fsck')).toThrow('corrupt');
  await project.undo();
  expect(project.state()).toEqual(before);
});

const OTHER_DISK = '/dev/shm';
const hasOtherDisk = fs.existsSync(OTHER_DISK) && fs.statSync(OTHER_DISK).dev !== fs.statSync(os.tmpdir()).dev;

test.runIf(hasOtherDisk)('where no hard link can be made, objects are copied', async () => {
  const project = openRepository();
  const state = fs.mkdtempSync(`${OTHER_DISK}/claw-test-`);
  onTestFinished(() => fs.rmSync(state, { recursive: true }));
  fs.symlinkSync(state, project.workspace.stateDir);
  const before = project.state();
  await project.prompt(project.bash('rm -rf .git'));
  await project.undo();
  expect(project.state()).toEqual(before);
  await project.restart();
});
