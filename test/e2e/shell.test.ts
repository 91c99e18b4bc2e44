import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { PATIENCE, sleeper } from '../support/shell.ts';
import { API_KEY, CLAW, openStage } from '../support/stage.ts';

const bash = (command, more = {}) => [{ tool: 'bash', input: { command, ...more } }];

describe.each(['danger-full-access', 'workspace-write'])('in %s mode', (mode) => {
  const args = ['-p', 'Go.', '--permission-mode', mode];

  test('bash reports output, failures and timeouts, and has no key, pager or editor', async () => {
    const stage = await openStage();
    const { command, count } = sleeper();
    stage.model.play(
      bash(String.raw`mkdir sub; cd sub; printf '\033[31mred\033[0m\n'; exit 3`),
      bash(`pwd; ${command}`, { timeout: 1500 }),
      bash('env; git commit --allow-empty'),
      bash('seq 500000'),
    );
    await stage.claw(args);
    const [failed, timedOut, env, long] = stage.results();
    expect(failed).toEqual({
      isError: true,
      text: `red\n[Exit code 3.]\n[The working directory is now ${stage.file('sub')}.]`,
    });
    expect(timedOut.text).toContain(`${stage.file('sub')}\n[Timed out after 1500 ms`);
    expect(count()).toBe(0);
    expect(env.text).toContain('empty commit message');
    expect(env.text).not.toContain(API_KEY);
    expect(long.text).toMatch(/^1\n2\n[^]{1000,40000}\n500000$/);
  });

  test('a background job can be read, waited for and stopped', async () => {
    const stage = await openStage();
    stage.model.play(
      bash('echo first; touch began; until [ -e go ]; do sleep 0.02; done; echo second; exit 2', {
        run_in_background: true,
      }),
      bash('sleep 100', { run_in_background: true }),
      bash('until [ -e began ]; do sleep 0.02; done'),
      [{ tool: 'BashOutput', input: { id: '1' } }],
      bash('touch go'),
      [{ tool: 'BashOutput', input: { id: 1, wait_ms: 30_000 } }],
      [{ tool: 'KillShell', input: { id: '2' } }],
      [{ tool: 'BashOutput', input: { id: '3' } }],
    );
    await stage.claw(args);
    const texts = stage.results().map(({ text }) => text);
    expect(texts[3]).toBe('first\n[Running.]');
    expect(texts[5]).toBe('second\n[Exit code 2.]');
    expect(texts[6]).toBe('[Stopped.]');
    expect(texts[7]).toContain('2: sleep 100 [Stopped.]');
  });

  test.each(['process', 'group'])("nothing is left when claw's %s is killed", async (target) => {
    const stage = await openStage();
    const { command, count } = sleeper();
    const temp = path.join(stage.dir, 'temp');
    fs.mkdirSync(temp);
    stage.model.play(
      bash(`(setsid ${command} &); (env -i ${command} &); (setsid env -i ${command} &)`),
      bash(`trap '' TERM; ${command}`),
    );
    const claw = stage.claw(args, { detached: true, env: { TMPDIR: temp } });
    await expect.poll(count, PATIENCE).toBe(4);
    process.kill(claw.pid * (target === 'group' ? -1 : 1), 'SIGKILL');
    await claw;
    const leftovers = () => [
      count(),
      ...[stage.cwd, temp, path.join(stage.home, '.claw/run')].flatMap((dir) => fs.readdirSync(dir)),
    ];
    await expect.poll(leftovers, PATIENCE).toEqual([0, '.git']);
  });
});

test('a blocked command is told why, and leaving the sandbox asks', async () => {
  const stage = await openStage();
  stage.write('.claw/settings.json', { permissions: { deny: ['Read(./.env)'] } });
  stage.write('.env', 'SECRET');
  stage.model.play(
    bash(`node -e "fs.writeFileSync(os.homedir() + '/a', '')"`),
    bash('touch ~/a', { dangerouslyDisableSandbox: true }),
    bash(`node -p "fs.readFileSync('.e' + 'nv', 'utf8')"`),
  );
  await stage.claw(['-p', 'Go.']);
  const [blocked, escape, denied] = stage.results();
  expect(blocked.text).toContain('The sandbox cannot write ~/a');
  expect(escape.isError).toBe(true);
  expect(denied.isError).toBe(true);
  expect(fs.existsSync(path.join(stage.home, 'a'))).toBe(false);
  expect(denied.text).not.toContain('SECRET');
  expect(fs.readdirSync(stage.cwd)).toEqual(['.claw', '.env', '.git']);
});

test("a file that claw's parent left open does not reach into the sandbox", async () => {
  const stage = await openStage();
  stage.model.play(bash('echo leaked >&77'));
  const line = 'exec 77>../outside; exec "$0" -p Go.';
  await execa('bash', ['-c', line, CLAW], { cwd: stage.cwd, env: stage.env, extendEnv: false, stdin: 'ignore' });
  expect(stage.results()[0].isError).toBe(true);
  expect(stage.read('../outside')).toBe('');
});

test("a subagent's cd does not move its parent", async () => {
  const stage = await openStage();
  const agent = { tool: 'Agent', input: { description: 'Look', prompt: 'Look around.' } };
  stage.model.play([agent], bash('cd .git'), 'Seen.', bash('pwd'));
  await stage.claw(['-p', 'Go.']);
  expect(stage.results()[0].text).toContain('Your cd is not kept');
  expect(stage.results().at(-1).text).toBe(stage.cwd);
});

test("a subagent keeps its own variables, and does not change its parent's", async () => {
  const stage = await openStage();
  const agent = { tool: 'Agent', input: { description: 'Look', prompt: 'Look around.' } };
  stage.model.play(bash('export A=main'), [agent], bash('A+=-sub'), bash('echo $A >seen'), 'Seen.', bash('echo $A'));
  await stage.claw(['-p', 'Go.']);
  expect([stage.read('seen'), stage.results().at(-1).text]).toEqual(['main-sub\n', 'main']);
});

test("deny rules see through the person's aliases and short functions", async () => {
  const stage = await openStage();
  const rc = [
    `alias g=git gp='g push' again='again; again' ls='git push' secret='cat key'`,
    'up() { git "$@"; }',
    `manager() { case $1 in publish) git push;; esac; ${'true; '.repeat(100)} echo managed; }`,
  ];
  stage.write('../home/.bashrc', rc.join('\n'));
  stage.write('key', 'K');
  const denied = ['gp', 'true && g -C . push origin', 'up push', 'secret'];
  stage.model.play(...[...denied, 'g --version; up --version; ls; manager use; again; true'].map((line) => bash(line)));
  await stage.claw(['-p', 'Go.', '--disallowedTools', 'Bash(git push *),Read(./key)']);
  const texts = stage.results().map(({ text }) => text);
  expect(texts.map((text) => /The rule .* denies/.test(text))).toEqual([true, true, true, true, false]);
  expect(texts.at(-1)).toMatch(/^git version.*\ngit version.*\nkey\nmanaged\n/);
});

test('git commits in a worktree in the default mode', async () => {
  const stage = await openStage();
  stage.git('commit', '--allow-empty', '-m', 'first');
  stage.git('worktree', 'add', '../tree');
  stage.model.play(bash('touch a && git add -A && git commit -qm second && git status --short'));
  await stage.claw(['-p', 'Go.'], { cwd: stage.file('../tree') });
  expect(stage.results()).toEqual([{ isError: false, text: '(no output)' }]);
  expect(stage.git('ls-tree', '--name-only', 'tree')).toBe('a');
});

test('where the sandbox cannot start, bash asks and claw says what to do', async () => {
  const stage = await openStage();
  stage.write('../bin/bwrap', '#!/bin/sh\necho "no user namespaces" >&2; exit 1', 0o755);
  stage.model.play(bash('touch a'));
  const { stderr } = await stage.claw(['-p', 'Go.'], { env: { PATH: `${stage.file('../bin')}:${stage.env.PATH}` } });
  expect(stage.results()[0].isError).toBe(true);
  expect(stage.exists('a')).toBe(false);
  expect(stderr).toMatch(/no user namespaces.*AppArmor.*\necho .*userns.*apparmor_parser -r/);
});
