import fs from 'node:fs';
import { expect, test } from 'vitest';
import { fixtureServer } from '../support/mcp-servers.ts';
import { openStage, type Stage } from '../support/stage.ts';
import { startTask } from '../support/tasks.ts';

const write = (path: string, content = 'new\n') => [{ tool: 'write_file', input: { path, content } }];
const folderOf = (stage: Stage, name: string) => fs.globSync(`${stage.home}/.claw/worktrees/*/${name}`)[0]!;

async function openRepository() {
  const stage = await openStage();
  stage.write('src/a.txt', 'committed\n');
  stage.git('add', '.');
  stage.git('commit', '-qm', 'Start');
  return stage;
}

test('tasks run side by side, each committing to its own branch, and the checkout stays as it was', async () => {
  const stage = await openRepository();
  const tasks = [];
  for (const name of ['one', 'two']) {
    const command = `echo ${name} > src/a.txt && git commit -qam ${name}`;
    const { promise: reply, resolve } = Promise.withResolvers();
    stage.model.play(() => reply);
    const task = await startTask(stage, 'go', '--worktree', name);
    await expect.poll(() => stage.model.requests.length, { timeout: 20_000 }).toBe(tasks.length + 1);
    tasks.push({ ...task, release: () => resolve([{ tool: 'bash', input: { command } }]) });
  }
  for (const task of tasks) task.release();
  for (const task of tasks) await task.becomes('done');
  expect(['one', 'two'].map((name) => stage.git('show', `claw/${name}:src/a.txt`))).toEqual(['one', 'two']);
  expect(stage.read('src/a.txt')).toBe('committed\n');
  expect(stage.git('status', '--porcelain', '--ignored')).toBe('');
});

test('a name is reused with its work, also after its folder was deleted, from the same subfolder', async () => {
  const stage = await openRepository();
  const run = (...flags: string[]) => stage.claw(['-p', 'go', '-w', 'fix/login', ...flags], { cwd: stage.file('src') });
  stage.model.play(write('b.txt'));
  expect((await run()).stderr).toContain('claw/fix/login');
  const folder = folderOf(stage, 'fix+login');
  expect(await run('--continue')).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('existing worktree') });
  expect(stage.read(`${folder}/src/b.txt`)).toBe('new\n');

  stage.git('-C', folder, 'add', '.');
  stage.git('-C', folder, 'commit', '-qm', 'Add b');
  fs.rmSync(folder, { recursive: true });
  await run();
  expect(stage.read(`${folder}/src/b.txt`)).toBe('new\n');
});

test('trust and uncommitted settings come along', async () => {
  const stage = await openRepository();
  stage.write('.mcp.json', { mcpServers: { team: fixtureServer() } });
  stage.write('.claw/settings.local.json', { permissions: { allow: ['mcp__team'], deny: ['Read(./src/a.txt)'] } });
  await stage.claw(['trust', '--yes']);
  stage.model.play([{ tool: 'mcp__team__ping' }, { tool: 'read_file', input: { path: 'src/a.txt' } }]);
  expect((await stage.claw(['-p', 'go', '--worktree'])).stderr).toMatch(
    /^claw: Working on the branch claw\/\w{6}[^\n]*(\nclaw: Some calls.*)?$/,
  );
  expect(stage.results()).toMatchObject([{ text: 'ping ran' }, { isError: true }]);
});

test("the repository's own hooks and filters do not run, and the user's filters do", async () => {
  const stage = await openRepository();
  stage.write('.gitattributes', 'src/a.txt filter=theirs\nb.txt filter=mine\n');
  stage.write('b.txt', 'quiet\n');
  stage.git('add', '.');
  stage.git('commit', '-qm', 'Add filters');
  stage.git('config', '--global', 'filter.mine.smudge', 'tr a-z A-Z');
  stage.git('config', 'filter.theirs.smudge', `touch ${stage.dir}/ran; cat`);
  stage.write('.git/hooks/post-checkout', `#!/bin/sh\ntouch ${stage.dir}/ran`, 0o755);
  await stage.claw(['-p', 'go', '-w', 'safe']);
  expect(stage.read(`${folderOf(stage, 'safe')}/b.txt`)).toBe('QUIET\n');
  expect(stage.exists(`${stage.dir}/ran`)).toBe(false);
});

test('a checkout that failed is finished by the next run', async () => {
  const stage = await openRepository();
  stage.write('.git/info/attributes', '* filter=store\n');
  stage.git('config', '--global', 'filter.store.required', 'true');
  stage.git('config', '--global', 'filter.store.smudge', 'false');
  expect(await stage.claw(['-p', 'go', '-w', 'again'])).toMatchObject({ exitCode: 1, stdout: '' });
  stage.git('config', '--global', '--remove-section', 'filter.store');
  await stage.claw(['-p', 'go', '-w', 'again']);
  expect(stage.read(`${folderOf(stage, 'again')}/src/a.txt`)).toBe('committed\n');
});

test('what cannot work is explained', async () => {
  const stage = await openStage();
  const failure = async (name: string, cwd = stage.cwd) =>
    (await stage.claw(['-p', 'go', `--worktree=${name}`], { cwd })).stderr;
  expect(await failure('a')).toContain('has none yet');
  expect(await failure('a', stage.home)).toContain('needs a git repository');
  expect(await failure('../escape')).toContain('cannot name a worktree');
  expect(stage.model.requests).toEqual([]);
});

test('git config that a CI job gives in variables holds for the checkout', async () => {
  const stage = await openRepository();
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.autocrlf', GIT_CONFIG_VALUE_0: 'true' };
  await stage.claw(['-p', 'go', '-w', 'job'], { env });
  expect(stage.read(`${folderOf(stage, 'job')}/src/a.txt`)).toBe('committed\r\n');
});

test('memory files and commands that git ignores come along, and other ignored files do not', async () => {
  const stage = await openStage();
  stage.write('.gitignore', '.claude\nCLAUDE.md\nsecret.txt\n');
  stage.write('app/a.txt', '');
  stage.git('add', '.');
  stage.git('commit', '-qm', 'Start');
  stage.write('CLAUDE.md', 'OUR RULES');
  stage.write('secret.txt', '');
  stage.write('.claude/commands/인사.md', 'Say hello. !`ls ..`');
  await stage.claw(['-p', '/인사', '-w', 'one', '--dangerously-skip-permissions'], { cwd: stage.file('app') });
  const { system, messages } = stage.model.requests[0]!.body;
  expect(JSON.stringify(system)).toContain('OUR RULES');
  expect(JSON.stringify(messages)).toMatch(/Say hello.*CLAUDE\.md/);
  expect(JSON.stringify(messages)).not.toContain('secret.txt');
});
