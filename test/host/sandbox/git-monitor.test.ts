import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openShell, PATIENCE, sleeper } from '../../support/shell.ts';

const hook = (file) => `printf '#!/bin/sh\\ntouch ~/ran\\n' > ${file}; chmod +x ${file}`;
const MONITOR = `core.fsmonitor 'touch ~/ran; false'`;
const LOOP = 'while :; do git config core.pager x; sleep 0.01; done';
const WHEN_TOLD = 'until [ -e go ]; do sleep 0.02; done';

function openRepository() {
  const opened = openShell();
  opened.outside(`git init -q ../lib && git -C ../lib commit -q --allow-empty -m lib
    git -c protocol.file.allow=always submodule -q add ${opened.dir}/lib deps/lib
    git init -q vendor/nested; echo vendor > .gitignore; git commit -qm first`);
  return opened;
}

describe('what could run a program is taken out', () => {
  test.each([
    ['a setting', `git config ${MONITOR}`],
    ['a setting in odd syntax', `printf '[CORE] FsMonitor = "touch \\\\\\n~/ran; false"\\n' >> .git/config`],
    ['an include', `git config -f more ${MONITOR}; git config include.path ../more`],
    ['a hook', hook('.git/hooks/pre-commit')],
    ['a hook in a locked folder', `${hook('.git/hooks/pre-commit')}; chmod 111 .git/hooks`],
    ['a link to a hook', `${hook('script')}; ln -s ../../script .git/hooks/pre-commit`],
    ['a link to hooks', `mkdir h; ${hook('h/pre-commit')}; rm -r .git/hooks; ln -s ../h .git/hooks`],
    ['a link to a config', `cp .git/config c; git config -f c ${MONITOR}; ln -sf ../c .git/config`],
    ['a setting behind a lock', `git config ${MONITOR}; touch .git/config.lock`],
    ['commondir', `cp -r .git other; git config -f other/config ${MONITOR}; echo ../other > .git/commondir`],
    ["a worktree's config", `git config extensions.worktreeConfig true; git config --worktree ${MONITOR}`],
    ['a moved git folder', `mv .git other; echo 'gitdir: other' > .git; git config ${MONITOR}`],
    ['a new repository', `rm -rf .git; git init -q; git config ${MONITOR}`],
    ["a submodule's setting", `git -C deps/lib config ${MONITOR}`],
    ["a nested repository's setting", `git -C vendor/nested config ${MONITOR}`],
    ['a repository that only the index names', `git clone -q ../lib new; git add new; git -C new config ${MONITOR}`],
  ])('%s', async (_name, line) => {
    const { confined, outside, person, exists } = openRepository();
    const { notes } = await confined(line);
    outside('git status; git commit --allow-empty -m second; git -C vendor/nested status');
    expect(exists('../home/ran')).toBe(false);
    expect(notes).toContain('taken back');
    expect(person.told).toContainEqual(expect.stringContaining('Start claw here in a terminal'));
  });

  test("also from a worktree's main git folder", async () => {
    const main = openRepository();
    main.outside('git worktree add -q ../tree');
    const { confined } = openShell({ dir: main.dir, project: 'tree', git: false });
    await confined(`git config ${MONITOR}; echo /tmp > ${main.root}/.git/worktrees/tree/commondir`);
    expect(main.outside('cd ../tree; git status -s; git log --format=%s')).toBe('first');
    expect(main.exists('../home/ran')).toBe(false);
  });

  test("while the person's own hooks and settings come back, and inert changes stay", async () => {
    const { confined, outside, read, write } = openRepository();
    write('.git/hooks/pre-push', 'mine', 0o755);
    outside('git config core.editor mine; git config alias.l "log -1"');
    await confined('echo x > .git/hooks/pre-push; git config core.editor x; git config user.name me');
    expect(read('.git/hooks/pre-push')).toBe('mine');
    expect(
      outside('test -x .git/hooks/pre-push; git config core.editor; git config alias.l; git config user.name'),
    ).toBe('mine\nlog -1\nme');
  });

  test("but not the person's own setting, when a command removes it and puts it back", async () => {
    const { confined, outside } = openRepository();
    outside('git config core.editor mine');
    expect((await confined('git config --unset core.editor; sleep 0.3; git config core.editor mine')).notes).toBe('');
    expect(outside('git config core.editor')).toBe('mine');
  });

  test('while the job that made it still runs', async () => {
    const { confined, person, write, read } = openRepository();
    await confined(`(${WHEN_TOLD}; git config core.pager x; sleep 99) &`);
    write('go', '');
    await expect.poll(() => person.told, PATIENCE).toHaveLength(1);
    expect(read('.git/config')).not.toContain('pager');
  });
});

test.each([
  ['alias.x', '!sh', false],
  ['alias.x', 'rebase -x sh', false],
  ['alias.st', 'status', true],
  ['submodule.a.update', '!sh', false],
  ['submodule.a.update', 'rebase', true],
  ['remote.a.uploadpack', 'sh', false],
  ['remote.a.b.url', '../a', true],
  ['remote.url.receivepack', 'sh', false],
  ['branch.a.mergeOptions', '-s x', false],
  ['branch.a/b.vscode-merge-base', 'origin/main', true],
  ['core.hooksPath', 'false', false],
  ['pager.log', 'false', true],
  ['pull.rebase', 'true', true],
  ['submodule.recurse', 'true', true],
  ['credential.helper', 'x', false],
  ['core.worktree', '/usr', false],
])('%s = %s stays: %s', async (key, value, stays) => {
  const { confined, outside } = openShell();
  await confined(`git config ${key} '${value}'`);
  expect(outside(`git config -f .git/config ${key} || true`)).toBe(stays ? value : '');
});

test('a command that plants a program again is stopped, and a job beside it goes on', async () => {
  const { confined, read } = openShell();
  const { command, count } = sleeper();
  await confined(`${command} &`);
  const { exitCode, notes } = await confined(LOOP);
  expect(exitCode).not.toBe(0);
  expect(notes).toContain('made again, so the command was stopped');
  expect(read('.git/config')).not.toContain('pager');
  expect(count()).toBe(1);
});

test('a job that plants a program again is stopped, and the next command tells the model', async () => {
  const { confined, person, write, read } = openShell();
  await confined(`(${WHEN_TOLD}; ${LOOP}) &`);
  write('go', '');
  await expect.poll(() => person.told.join(), PATIENCE).toContain('made again');
  expect((await confined('true')).notes).toContain('all that ran in the sandbox was stopped');
  expect(read('.git/config')).not.toContain('pager');
});

test.each([
  ['mv .git/hooks/pre-push{,.off}', 'mv .git/hooks/pre-push{.off,}'],
  ['mv .git .git.off', 'mv .git.off .git'],
  ['git remote rename origin other', 'git remote rename other origin'],
  ['git config --unset core.editor', 'git config core.editor mine'],
])("the person's own hook and settings outlast `%s`, and come back", async (away, back) => {
  const { confined, outside, person, write, read } = openShell();
  write('.git/hooks/pre-push', 'mine', 0o755);
  outside('git remote add origin ../o; git config remote.origin.proxy mine; git config core.editor mine');
  for (const line of [away, back]) expect(await confined(line), line).toMatchObject({ exitCode: 0, notes: '' });
  expect(read('.git/hooks/pre-push') + outside('git config remote.origin.proxy; git config core.editor')).toBe(
    'minemine\nmine',
  );
  expect(person.told).toEqual([]);
});

test("what the person puts back in one session is left alone by another's monitor", async () => {
  const asking = openShell();
  const other = openShell({ dir: asking.dir });
  await other.confined('sleep 99 &');
  await asking.confined('git config core.pager x');
  await other.confined('true');
  Object.assign(asking.person, { isPresent: true, answer: 'restore' });
  await asking.sandbox.offerToRestoreGitFiles();
  expect((await other.confined('true')).notes).not.toContain('stopped');
  expect(asking.outside('git config core.pager')).toBe('x');
});

test('the person is shown what was taken out, and what they put back stays while a job runs', async () => {
  const { confined, outside, person, read } = openShell();
  Object.assign(person, { isPresent: true, answer: 'restore' });
  await confined('sleep 99 &');
  const { notes } = await confined(`git config core.hooksPath .husky/_; ${hook('.git/hooks/pre-push')}`);
  expect(JSON.stringify(person.asked)).toMatch(/core\.hookspath = \.husky\/_.*touch ~\/ran/);
  expect(notes).toContain('put that change back');
  expect((await confined('true')).notes).toBe('');
  expect(outside('test -x .git/hooks/pre-push && git config core.hooksPath')).toBe('.husky/_');

  person.answer = 'discard';
  await confined('git config core.pager x');
  await confined('git config core.editor x');
  expect(JSON.stringify(person.asked.at(-1))).not.toContain('pager');
  expect(read('.git/config')).not.toMatch(/pager|editor/);
});

test("the person's own change is asked about while a job runs, and is left alone once nothing does", async () => {
  const { confined, run, outside, person, write, root } = openShell();
  Object.assign(person, { isPresent: true, answer: 'restore' });
  await confined('true');
  await run('git config core.pager mine');
  await confined(`(${WHEN_TOLD}) &`);
  expect(person.asked).toEqual([]);
  outside('git config core.editor mine');
  await expect.poll(() => person.asked, PATIENCE).toHaveLength(1);
  await expect.poll(() => fs.readFileSync(`${root}/.git/config`, 'utf8'), PATIENCE).toMatch(/pager[^]*editor/);
  write('go', '');
});
