import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PATIENCE } from '../host/processes/support.ts';
import { API_KEY, openStage } from '../support/stage.ts';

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

test('git works beside denied files, and says why it cannot save a remote', async () => {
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
  expect(remote.text).toContain("git's config is protected");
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

test('a placeholder stays out of listings and packages, and is explained where it shows', async () => {
  const stage = await openStage();
  stage.write('a.ts', 'one');
  stage.write('package.json', { name: 'a', version: '1.0.0' });
  const [listed, packed, all, written] = await runAll(
    stage,
    'ls',
    'npm pack --dry-run',
    'ls -A',
    'echo x > plugins.config.ts',
  );
  expect(listed.text).toBe('a.ts\npackage.json');
  expect(packed.text).toContain('total files: 2');
  expect(all.text).toContain('.mcp.json is no part of the project');
  expect(written.text).toContain('plugins.config.ts is protected');
  expect(fs.readdirSync(stage.cwd)).toEqual(['.git', 'a.ts', 'package.json', 'plugins.config.ts.blocked']);
});

test('a repository can be cloned into an empty project, but for its config, and that can be undone', async () => {
  const stage = await openStage({ git: false });
  for (const name of ['-a b', '..odd', 'src/c', '.claude/settings.json']) stage.write(`../origin/${name}`, '{}');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'first']]) stage.git('-C', '../origin', ...args);
  const [, cloned, status] = await runAll(
    stage,
    'ls',
    'git clone -q --no-tags ../origin . && cd src',
    'cat c; git remote; git status -s',
  );
  expect(cloned).toEqual({ isError: false, text: expect.stringContaining('is now .claude.blocked') });
  expect(status.text).toBe('{}origin\n D ../.claude/settings.json\n?? ../.claude.blocked/');
  expect(fs.readdirSync(stage.cwd)).toEqual(['-a b', '..odd', '.claude.blocked', '.git', 'src']);
  await stage.claw(['undo', '--yes']);
  expect(fs.readdirSync(stage.cwd)).toEqual(['.git']);
});

test('a scaffolder sees only the repository, whose hooks stay protected, and leaves nothing running', async () => {
  const stage = await openStage();
  stage.write(
    '../create-app',
    'ls -A "$1"; touch a .clawrc .git/hooks/x 2>&-; git add a; git commit -qm a; sleep 99 &',
  );
  const [{ text }] = await runAll(stage, 'sh ../create-app .');
  expect(text).toMatch(/^\.git\n\[.*\.clawrc\.blocked.*\n\[What this command left running was stopped/);
  expect(stage.git('ls-files')).toBe('a');
  expect(fs.readdirSync(stage.cwd)).toEqual(['.clawrc.blocked', '.git', 'a']);
  expect(stage.exists('.git/hooks/x')).toBe(false);
});

test("a scaffolder's files reach the project after a kill, and its config does not", async () => {
  const stage = await openStage({ git: false });
  stage.write(
    '../create-app',
    'git init -q; git config core.fsmonitor x; touch a .mcp.json plugins.config.ts .git/hooks/x "$TMPDIR/started"; sleep 99',
  );
  stage.model.play([{ tool: 'bash', input: { command: 'sh ../create-app .' } }]);
  const claw = stage.claw(['-p', 'Go.'], { env: { TMPDIR: stage.dir } });
  await expect.poll(() => fs.globSync('claw-*/started', { cwd: stage.dir }), PATIENCE).toHaveLength(1);
  claw.kill('SIGKILL');
  await expect.poll(() => stage.exists('.git/config.blocked'), PATIENCE).toBe(true);
  expect(fs.readdirSync(stage.cwd)).toEqual(['.git', '.mcp.json.blocked', 'a', 'plugins.config.ts.blocked']);
  expect(stage.exists('.git/hooks/x')).toBe(false);
});

test.each([
  ['a job', { run_in_background: true }, ''],
  ['what a command left running', {}, '&'],
])('%s cannot leave config behind, while approved config stays', async (_name, input, ending) => {
  const stage = await openStage();
  const command = `(until [ -e go ]; do sleep 0.02; done; touch plugins.config.ts done; sleep 99) ${ending}`;
  stage.model.play(
    [{ tool: 'bash', input: { command, ...input } }],
    [{ tool: 'write_file', input: { path: '.clawrc.json', content: '{}' } }],
    async () => {
      stage.write('go', '');
      await expect.poll(() => stage.exists('done'), PATIENCE).toBe(true);
      return 'Done.';
    },
  );
  const { stderr } = await stage.claw(['-p', 'Go.', '--allowedTools', 'Edit(/.clawrc.json)']);
  expect(fs.readdirSync(stage.cwd)).toEqual(['.clawrc.json', '.git', 'done', 'go', 'plugins.config.ts.blocked']);
  expect(stderr).toContain('is now plugins.config.ts.blocked. If that change was yours');
});

test('config that was approved during the session is protected from then on', async () => {
  const stage = await openStage();
  const bash = (command) => [{ tool: 'bash', input: { command } }];
  stage.model.play(
    bash('true'),
    [{ tool: 'write_file', input: { path: 'plugins.config.ts', content: 'approved' } }],
    bash('echo x > plugins.config.ts; rm plugins.config.ts'),
  );
  await stage.claw(['-p', 'Go.', '--allowedTools', 'Edit(/plugins.config.ts)']);
  expect(stage.read('plugins.config.ts')).toBe('approved');
});

test("a package's own config in a monorepo is protected", async () => {
  const stage = await openStage();
  const names = ['packages/a/.claude/settings.json', 'packages/b/.mcp.json'];
  for (const name of names) stage.write(name, '{}');
  await runAll(stage, `echo x | tee ${names.join(' ')} packages/a/code`);
  expect([...names, 'packages/a/code'].map(stage.read)).toEqual(['{}', '{}', 'x\n']);
});
