import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openSession, runTurn } from '../support/session.ts';
import { PATIENCE } from '../support/shell.ts';
import { API_KEY, openStage, scratchDir } from '../support/stage.ts';

/** Runs each command in a reply of its own, in the default mode. */
async function runAll(stage, ...commands) {
  stage.model.play(...commands.map((command) => [{ tool: 'bash', input: { command } }]));
  await stage.claw(['-p', 'Go.']);
  return stage.results().slice(-commands.length);
}

test("npm sees the user's registry, and its tokens only once a rule opens them", async () => {
  const stage = await openStage();
  const npmrc = [
    'registry=https://me:SECRET@npm.test/',
    '//npm.test/:_authToken = SECRET',
    '; old: SECRET',
    '//other.test/:_authToken=${OTHER_TOKEN}',
  ];
  stage.write('../home/.npmrc', npmrc.join('\r\n'));
  const [registry, content] = await runAll(stage, 'npm config get registry', 'cat ~/.npm?c');
  expect(registry.text).toBe('https://npm.test/');
  expect(content.text).toBe(`registry=https://npm.test/\n${npmrc[3]}`);
  stage.write('../home/.claw/settings.json', { permissions: { allow: ['Read(~/.npmrc)'] } });
  expect((await runAll(stage, 'grep -c SECRET ~/.npmrc'))[0].text).toBe('3');
});

test("the file tools cannot read claw's own environment", async () => {
  const stage = await openStage();
  stage.model.play([
    { tool: 'read_file', input: { path: '/proc/self/environ' } },
    {
      tool: 'grep_search',
      input: { pattern: 'API_KEY.*', path: '/proc/self', glob: 'environ', output_mode: 'content' },
    },
  ]);
  await stage.claw(['-p', 'Go.']);
  expect(stage.results()[0].text).toContain('may hold credentials');
  expect(JSON.stringify(stage.results())).not.toContain(API_KEY);
});

test('git works beside denied files', async () => {
  const stage = await openStage();
  stage.write('../home/.claw/settings.json', { permissions: { deny: ['Read(.env*)', 'Read(./keys/**)'] } });
  fs.utimesSync(stage.write('.env.example', 'SECRET'), 1e9, 1e9 + 0.9999);
  stage.git('add', '.env.example');
  stage.git('commit', '-m', 'first');
  for (const name of ['a', 'app [1]/.env', 'keys/k']) stage.write(name, 'x');
  const [commit, remote, read] = await runAll(
    stage,
    'git add -A && git commit -qm a && touch b && git stash -uq && git diff && git status -s && git ls-files',
    'git remote add origin ../elsewhere',
    'name=.env.example; chmod 600 $name; cat $name',
  );
  expect(commit).toEqual({ isError: false, text: '.env.example\na' });
  expect(read.text).toContain('cat: .env.example: Permission denied');
  expect(stage.git('show', 'HEAD:.env.example')).toBe('SECRET');
  expect(remote).toEqual({ isError: false, text: '(no output)' });
  expect(stage.git('status', '-s')).toBe('?? "app [1]/"\n?? keys/');
});

test('a rule for all of WebFetch does not open the network to commands', async () => {
  const stage = await openStage();
  stage.write('../home/.claude/settings.json', { permissions: { allow: ['WebFetch'] } });
  const [{ text }] = await runAll(stage, `curl -sS ${stage.model.url}`);
  expect(text).toContain('The sandbox blocked a connection to localhost');
});

test('git takes a denied file that it tracks for unchanged, also when it is new, edited or committed meanwhile', async () => {
  const stage = await openStage();
  stage.write('../home/.claw/settings.json', { permissions: { deny: ['Read(*.key)'] } });
  const name = 'app [1]/ü.key';
  fs.utimesSync(stage.write(name, 'SECRET'), 1e9, 1e9);
  stage.git('add', '.');
  stage.git('commit', '-m', 'first');
  // As after a clone.
  fs.utimesSync(stage.file('.git/index'), 1e9, 1e9);
  const command = 'echo x >> a && git add -A && git diff HEAD --name-only && git stash -q && git stash pop -q';
  const work = [{ tool: 'bash', input: { command } }];
  stage.model.play(work, () => {
    fs.utimesSync(stage.write(name, 'SECRET, edited'), 2e8, 2e8);
    stage.git('commit', '-m', 'second', name);
    stage.write(name, 'SECRET, edited again');
    return work;
  });
  await stage.claw(['-p', 'Go.']);
  await runAll(stage, command);
  expect(stage.results()).toEqual(Array.from({ length: 3 }, () => ({ isError: false, text: 'a' })));
  expect(stage.git('diff')).toContain('-SECRET, edited\n');
  expect(stage.read(name)).toBe('SECRET, edited again');
});

test.each(['Read(./keys)', 'Read(./keys/**)'])('git works beside tracked files under %s, however new', async (rule) => {
  const stage = await openStage();
  stage.write('../home/.claw/settings.json', { permissions: { deny: [rule] } });
  const command = `echo x >> a && git add -A && git diff HEAD --name-only && git stash -uq && git stash pop -q &&
    git reset -q --hard && git status -s`;
  const peek = 'k=$(echo syek | rev); cat $k/a.key; cat $k/old/run.sh; ls $k; echo > $k/new';
  stage.model.play(() => {
    stage.write('keys/a.key', 'SECRET');
    stage.write('keys/old/run.sh', 'SECRET', 0o755);
    fs.symlinkSync('a.key', stage.file('keys/link'));
    stage.git('add', '.');
    stage.git('commit', '-m', 'first');
    stage.write('keys/untracked', 'SECRET');
    return [command, peek].map((line) => ({ tool: 'bash', input: { command: line } }));
  });
  await stage.claw(['-p', 'Go.']);
  const [worked, peeked] = stage.results();
  expect(worked).toEqual({
    isError: false,
    text: expect.stringMatching(/^a(\nwarning: could not open directory .*)?$/),
  });
  expect(peeked.text.match(/Permission denied|Read-only file system/g)).toHaveLength(4);
  expect(stage.git('status', '-s')).toBe('?? keys/untracked');
  expect(stage.read('keys/link')).toBe('SECRET');
  expect(fs.readdirSync(path.join(stage.home, '.claw/run'))).toEqual([]);
});

test('a signed commit fails with its cause, and is signed once it is excluded from the sandbox', async () => {
  const stage = await openStage();
  const key = path.join(stage.home, '.ssh/id_ed25519');
  fs.mkdirSync(path.dirname(key));
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env: stage.env });
  stage.write('../home/.gitconfig', `[commit]\ngpgSign\n[gpg]\nformat = ssh\n[user]\nsigningKey = ${key}\n`);
  const [refused] = await runAll(stage, 'git commit --allow-empty -m first');
  expect(refused).toEqual({ isError: true, text: expect.stringContaining('Do not turn signing off') });
  stage.write('../home/.claw/settings.json', {
    sandbox: { excludedCommands: ['git commit *'] },
    permissions: { allow: ['Bash(git commit *)'] },
  });
  await runAll(stage, 'git commit --allow-empty -m first');
  expect(stage.git('cat-file', 'commit', 'HEAD')).toContain('BEGIN SSH SIGNATURE');
});

test('a checkout that a deny rule leaves incomplete is a failure, and the person is told', async () => {
  const stage = await openStage();
  stage.write('../home/.claw/settings.json', { permissions: { deny: ['Edit(*.lock)'] } });
  for (const branch of ['old', 'new']) {
    stage.git('switch', '-c', branch);
    stage.write('a.lock', branch);
    stage.git('add', '.');
    stage.git('commit', '-m', branch);
  }
  const bash = (command) => ({ tool: 'bash', input: { command } });
  stage.model.play([bash('git switch old'), bash('git commit -am revert')]);
  const { stderr } = await stage.claw(['-p', 'Go.']);
  expect(stage.results()[0]).toEqual({ isError: true, text: expect.stringContaining('Do not commit it') });
  expect(stage.git('log', '--format=%s')).toBe('old');
  expect(stderr).toContain('from replacing a.lock');
});

test('a repository can be cloned into an empty project, whole', async () => {
  const stage = await openStage({ git: false });
  for (const name of ['src/c', '.claude/settings.json']) stage.write(`../origin/${name}`, '{}');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'first']]) stage.git('-C', '../origin', ...args);
  const [listed, cloned] = await runAll(stage, 'ls -A', 'git clone -q ../origin .');
  expect(listed.text).toBe('(no output)');
  expect(cloned.isError).toBe(false);
  expect(stage.git('status', '-s')).toBe('');
  expect(fs.readdirSync(stage.cwd)).toEqual(['.claude', '.git', 'src']);
});

test("commands and file tools share /tmp and $TMPDIR, with the person's files there", async () => {
  const stage = await openStage();
  const temp = scratchDir();
  stage.env.TMPDIR = path.dirname(stage.write('../temp/own', 'two\n'));
  fs.writeFileSync(`${temp}/own`, 'one\n');
  const write = (file) => ({ tool: 'write_file', input: { path: file, content: 'three\n' } });
  stage.model.play([
    write(`${temp}/written`),
    write(`${stage.env.TMPDIR}/written`),
    { tool: 'bash', input: { command: `cat ${temp}/own $TMPDIR/own {${temp},$TMPDIR}/written > $TMPDIR/made` } },
    { tool: 'read_file', input: { path: `${stage.env.TMPDIR}/made` } },
    write(`${stage.home}/not-temporary`),
  ]);
  await stage.claw(['-p', 'Go.']);
  expect(stage.results()[3].text).toMatch(/one[^]*two[^]*three[^]*three/);
  expect(stage.results()[4].text).toContain('outside the workspace');
});

test('a folder that the person always allows is writable in later sessions', async () => {
  const stage = await openStage();
  const asked = [];
  const approve = async (request) => (asked.push(request.rules), { decision: 'always' });
  stage.model.play([{ tool: 'bash', input: { command: 'mkdir -p ~/.tool/a' } }]);
  await runTurn(await openSession(stage, { approve }), 'Go.');
  expect(asked).toEqual([['SandboxWrite(~/.tool)']]);
  expect(await runAll(stage, 'mkdir ~/.tool/b')).toEqual([{ isError: false, text: '(no output)' }]);
  expect(stage.exists('../home/.tool/b')).toBe(true);
});

test("after a kill, a program planted in git's folder is taken out, and the next session offers it", async () => {
  const stage = await openStage();
  const command = 'touch started; until [ -e go ]; do sleep 0.02; done; git config core.pager x; touch done; sleep 99';
  stage.model.play([{ tool: 'bash', input: { command } }]);
  const claw = stage.claw(['-p', 'Go.']);
  await expect.poll(() => stage.exists('started'), PATIENCE).toBe(true);
  claw.kill('SIGSTOP');
  stage.write('go', '');
  await expect.poll(() => stage.exists('done'), PATIENCE).toBe(true);
  expect(stage.read('.git/config')).toContain('pager');
  claw.kill('SIGKILL');
  await expect.poll(() => stage.read('.git/config'), PATIENCE).not.toContain('pager');

  stage.model.play([{ tool: 'bash', input: { command: 'true' } }]);
  expect((await stage.claw(['-p', 'Go.'])).stderr).toContain('core.pager in .git/config');
  stage.model.play([{ tool: 'bash', input: { command: 'true' } }]);
  const person = { approve: async () => ({ decision: 'deny' }), ask: async () => ['restore'] };
  await runTurn(await openSession(stage, person), 'Go.');
  await expect.poll(() => stage.read('.git/config'), PATIENCE).toContain('pager = x');
});

test('commands run on a Node that lies in the state folder, and claw doctor tries one', async () => {
  const stage = await openStage();
  const node = stage.write('../home/.claw/node-24/node', fs.readFileSync(process.execPath), 0o755);
  stage.env.PATH = `${path.dirname(node)}:/usr/bin:/bin`;
  expect(await runAll(stage, 'echo $((6 * 7))')).toEqual([{ isError: false, text: '42' }]);
  expect((await stage.claw(['doctor'])).stdout).toContain('bubblewrap ran a command');
  stage.write('../bin/bwrap', '#!/bin/sh\ncase "$*" in *--bind*) echo no luck >&2; exit 1;; esac', 0o755);
  const broken = await stage.claw(['doctor'], { env: { PATH: `${stage.dir}/bin:${stage.env.PATH}` } });
  expect(broken.exitCode).toBe(1);
  expect(broken.stdout).toContain('no luck');
});

test.runIf(process.platform === 'linux')('a review is told where a test run can keep its cache', async () => {
  const stage = await openStage();
  stage.write('test.sh', 'echo cached > "${1:-.}/cache" && echo passed');
  stage.model.play(...['sh test.sh', 'sh test.sh $TMPDIR'].map((command) => [{ tool: 'bash', input: { command } }]));
  await stage.claw(['-p', '/review']);
  expect(stage.results().map(({ text }) => text)).toEqual([
    expect.stringMatching(/only \$TMPDIR can be written.*cache/),
    'passed',
  ]);
  expect(stage.exists('cache')).toBe(false);
});
