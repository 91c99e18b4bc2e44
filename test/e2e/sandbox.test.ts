import fs from 'node:fs';
import { expect, test } from 'vitest';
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

test('a placeholder stays out of globs and packages, and is explained where it shows', async () => {
  const stage = await openStage();
  stage.write('a.ts', 'one');
  stage.write('.hidden.ts', 'two');
  stage.write('package.json', { name: 'a', version: '1.0.0' });
  const [globbed, packed, listed, cloned] = await runAll(
    stage,
    'cat *.ts ./*.ts',
    'npm pack --dry-run',
    'ls',
    'git clone .git .',
  );
  expect(globbed).toEqual({ isError: false, text: 'oneone' });
  expect(packed.text).toContain('total files: 3');
  expect(listed.text).toContain('plugins.config.ts is no part of the project');
  expect(cloned.text).toContain('Use a subfolder');
  expect(fs.readdirSync(stage.cwd)).toEqual(['.git', '.hidden.ts', 'a.ts', 'package.json']);
});

test("a package's own config in a monorepo is protected", async () => {
  const stage = await openStage();
  const names = ['packages/a/.claude/settings.json', 'packages/b/.mcp.json'];
  for (const name of names) stage.write(name, '{}');
  await runAll(stage, `echo x | tee ${names.join(' ')} packages/a/code`);
  expect([...names, 'packages/a/code'].map(stage.read)).toEqual(['{}', '{}', 'x\n']);
});
