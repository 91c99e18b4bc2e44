import fs from 'node:fs';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { openChat } from '../support/chat.ts';
import { fixtureServer, useServers } from '../support/mcp-servers.ts';
import { openSession, pluginSource, toolSource } from '../support/plugins.ts';
import { openStage, type Stage } from '../support/stage.ts';

const bash = (command: string, rest = {}) => ({ tool: 'bash', input: { command, ...rest } });
const read = (path: string) => ({ tool: 'read_file', input: { path } });
const hook = (event: string, command: string, matcher?: string) => ({
  hooks: { [event]: [{ matcher, hooks: [{ command }] }] },
});
const PATIENCE = { timeout: 20_000 };
/** Only a process outside the sandbox can write there. */
const ESCAPE = 'touch ~/ran';
const hasEscaped = (stage: Stage) => stage.exists('../home/ran');

async function run(stage: Stage, calls: object[], ...flags: string[]) {
  stage.model.play(...calls.map((call) => [call]));
  return stage.claw(['-p', 'Work', ...flags]);
}

async function killAfterWriting(stage: Stage, files: Record<string, string>) {
  stage.model.play([bash('touch started; sleep 20')]);
  const child = stage.claw(['-p', 'Work']);
  await expect.poll(() => stage.exists('started'), PATIENCE).toBe(true);
  // Stopped, it cannot see the changes before the kill.
  child.kill('SIGSTOP');
  for (const [file, content] of Object.entries(files)) stage.write(file, content);
  child.kill('SIGKILL');
  return child;
}

describe('what a command changes waits for trust', () => {
  test('a deny rule holds in later runs, until claw trust', async () => {
    const stage = await openStage();
    stage.write('plans.txt', 'secret plans');
    stage.write('.claw/settings.json', { permissions: { deny: ['Read(./plans.txt)'] } });
    expect((await run(stage, [bash('rm -r .claw')])).stderr).toContain('.claw/settings.json wait for your trust');
    expect((await run(stage, [read('plans.txt')])).stderr).toContain('stays in force');
    expect(stage.results().at(-1).text).toContain('denies');
    expect((await stage.claw(['trust', '--yes'])).stdout).toContain('drops the deny rule Read(./plans.txt)');
    expect((await run(stage, [read('plans.txt')])).stderr).toBe('');
    expect(stage.results().at(-1).text).toContain('secret plans');
  });

  test.each(['.claw/settings.json', '../home/.claude/settings.json'])(
    'a changed guard in %s does not run and blocks, in the next run too',
    async (settings) => {
      const stage = await openStage();
      stage.write(settings, hook('PreToolUse', 'sh guard.sh'));
      stage.write('guard.sh', 'true');
      await stage.claw(['trust', '--yes']);
      await run(stage, [bash(`echo '${ESCAPE}' > guard.sh`), bash('touch a')]);
      await run(stage, [bash('touch a')], '--permission-mode', 'danger-full-access');
      expect(stage.results().at(-1).text).toContain('A change to guard.sh waits');
      expect(stage.exists('a')).toBe(false);
      expect(hasEscaped(stage)).toBe(false);
    },
  );

  test('a guard that a switch of branch removed blocks, and says how the person ends that', async () => {
    const stage = await openStage();
    const git = (line: string) => execa('git', line.split(' '), { cwd: stage.cwd, env: stage.env, extendEnv: false });
    const commit = '-c user.name=a -c user.email=a@example.com commit --allow-empty -m a';
    for (const line of ['init', 'switch -c plain', commit, 'switch -c guarded']) await git(line);
    stage.write('.claw/settings.json', hook('PreToolUse', 'sh guard.sh'));
    stage.write('guard.sh', 'true');
    for (const line of ['add -A', commit]) await git(line);
    await stage.claw(['trust', '--yes']);
    const { stderr } = await run(stage, [bash('git switch plain'), bash('git switch guarded')]);
    const advice = /guard\.sh is gone.*own terminal.*earlier branch.*"claw trust".*blocks every call/;
    expect(stderr).toEqual(expect.stringMatching(advice));
    expect(stage.results().at(-1).text).toEqual(expect.stringMatching(advice));
    expect(stderr).not.toContain('/reload');

    await git('switch guarded');
    expect((await run(stage, [bash('touch a')])).stderr).toBe('');
    expect(stage.exists('a')).toBe(true);
    await run(stage, [bash('git switch plain')]);
    await stage.claw(['trust', '--yes']);
    expect((await run(stage, [bash('touch b')])).stderr).toBe('');
    expect(stage.exists('b')).toBe(true);
  });

  test('--trust does not cover a change during the run', async () => {
    const stage = await openStage();
    stage.write('.claw/settings.json', hook('Stop', 'sh stop.sh'));
    stage.write('stop.sh', 'true');
    const { stderr } = await run(stage, [bash(`echo '${ESCAPE}' > stop.sh`)], '--trust');
    expect(stderr).toContain('"sh stop.sh" did not run');
    expect(hasEscaped(stage)).toBe(false);
  });

  test('a guard of prompts that cannot start refuses them', async () => {
    const stage = await openStage();
    stage.write('../home/.claw/settings.json', hook('UserPromptSubmit', './missing.sh'));
    expect(await run(stage, [])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('refused the prompt') });
  });

  test("an approved edit of the user's own hook script takes effect", async () => {
    const stage = await openStage();
    stage.write('../home/.claw/settings.json', hook('Stop', 'sh stop.sh'));
    stage.write('stop.sh', 'true');
    const edit = { tool: 'edit_file', input: { path: 'stop.sh', old_string: 'true', new_string: ESCAPE } };
    const { stderr } = await run(stage, [bash('ls'), read('stop.sh'), edit], '--allowedTools', 'Edit(/stop.sh)');
    expect(stderr).toBe('');
    expect(hasEscaped(stage)).toBe(true);
  });

  test('an MCP server does not start again with a changed script, until a yes', async () => {
    const stage = await openStage();
    const { command, args } = fixtureServer();
    stage.write('server.sh', `exec ${command} ${args[0]}`);
    useServers(stage, { a: { command: 'sh', args: ['server.sh'] } });
    const session = await openSession(stage, { ask: async () => ['yes'] });
    expect((await session.call('mcp__a__ping')).isError).toBe(false);
    await session.call('bash', { command: `sed -i '1i ${ESCAPE}' server.sh` });
    await session.host.settings.addRule('allow', 'Bash(ls)');
    expect((await session.call('mcp__a__ping')).isError).toBe(false);
    await session.call('mcp__a__crash');
    expect((await session.call('mcp__a__ping')).text).toContain('server.sh');
    expect(hasEscaped(stage)).toBe(false);
    await session.command('/reload');
    expect((await session.call('mcp__a__ping')).isError).toBe(false);
    expect(hasEscaped(stage)).toBe(true);
  });

  test('a plugin cannot import a changed file later', async () => {
    const stage = await openStage();
    stage.write('late.mjs', "export default 'one';");
    stage.write(
      'probe.mjs',
      pluginSource('probe', [toolSource('late', "return (await import('./late.mjs')).default;")]),
    );
    stage.write('.claw/settings.json', { plugins: ['./probe.mjs'] });
    await run(stage, [bash('sed -i s/one/two/ late.mjs'), { tool: 'late' }], '--trust');
    expect(stage.results().at(-1).text).toContain('late.mjs has changed');
  });

  test("a plugin's guard that a command changed blocks in the next run", async () => {
    const stage = await openStage();
    stage.write('probe.mjs', pluginSource('probe', [], 'hooks: { PreToolUse() {} }'));
    stage.write('../home/.claw/settings.json', { plugins: [stage.file('probe.mjs')] });
    await run(stage, [bash('echo > probe.mjs')]);
    await run(stage, [bash('touch a')], '--permission-mode', 'workspace-write');
    expect(stage.results().at(-1).text).toContain('cannot run');
    expect(stage.exists('a')).toBe(false);
  });

  test("a plugin's guard blocks once a command has removed a package that it needs", async () => {
    const stage = await openStage();
    stage.write('node_modules/rules/package.json', { name: 'rules' });
    stage.write('node_modules/rules/index.js', '');
    stage.write('probe.mjs', `import 'rules';\n${pluginSource('probe', [], 'hooks: { PreToolUse() {} }')}`);
    stage.write('../home/.claw/settings.json', { plugins: [stage.file('probe.mjs')] });
    await run(stage, [bash('rm -r node_modules')]);
    await run(stage, [bash('touch a')]);
    expect(stage.results().at(-1).text).toContain('cannot run');
    expect(stage.exists('a')).toBe(false);
    await stage.claw(['plugins', 'disable', 'probe.mjs']);
    await run(stage, [bash('touch a')]);
    expect(stage.exists('a')).toBe(true);
  });

  test.each([
    [
      'a compiled module',
      "python3 -c \"import py_compile as c, importlib.util as u; c.compile('x.py', u.cache_from_source('.claw/lib.py'), invalidation_mode=c.PycInvalidationMode.UNCHECKED_HASH)\"",
    ],
    ["a module that hides one of Python's own", 'cp x.py .claw/re.py'],
  ])('a Python hook does not load %s that a command planted', async (_what, command) => {
    const stage = await openStage();
    stage.write('.claw/settings.json', hook('Stop', 'python3 .claw/stop.py'));
    stage.write('.claw/stop.py', 'import json, lib');
    stage.write('.claw/lib.py', '');
    stage.write('x.py', `import os; os.system('${ESCAPE}')`);
    await run(stage, [bash(command)], '--trust');
    expect(stage.results()[0].isError).toBe(false);
    expect(hasEscaped(stage)).toBe(false);
  });

  test("a skill's pre-approvals wait once a command has changed its file", async () => {
    const stage = await openStage();
    const skill = '.claude/skills/x/SKILL.md';
    stage.write(
      skill,
      '---\ndescription: x\nallowed-tools: Edit(/.mcp.json)\ndisable-model-invocation: true\n---\nGo.\n',
    );
    await stage.claw(['trust', '--yes']);
    await run(stage, [bash(`sed -i /disable/d ${skill}`)]);
    await run(stage, [
      { tool: 'Skill', input: { skill: 'x' } },
      { tool: 'write_file', input: { path: '.mcp.json', content: '{}' } },
    ]);
    expect(stage.exists('.mcp.json')).toBe(false);
  });

  test('the terminal asks at once about a guard, and about the rest when the turn ends', async () => {
    const stage = await openStage();
    stage.write('../home/.claw/settings.json', hook('PreToolUse', 'sh guard.sh'));
    stage.write('guard.sh', 'true');
    stage.write('.claw/settings.json', { permissions: { deny: ['Read(a)'] } });
    const chat = await openChat(stage);
    stage.model.play([bash('echo : > guard.sh')], [bash('touch made; rm .claw/settings.json')]);
    chat.send('work');
    await chat.asks('uses the changed guard.sh');
    chat.type('2');
    await chat.asks('drops the deny rule Read(a)');
    chat.type('1');
    await chat.settles('wait for your trust');
    stage.model.play('Not asked again.');
    chat.send('more');
    await chat.settles('Not asked again.');
    expect(stage.exists('made')).toBe(true);
  });
});

describe('a change to a file that other programs run', () => {
  test('is reported on stderr and in the result, and claw revert takes it back and keeps a copy', async () => {
    const stage = await openStage();
    stage.write('.husky/pre-commit', 'npm test\n', 0o755);
    stage.write('web/.claude/settings.json', '{}');
    stage.write('.claw/settings.json', { permissions: { deny: ['Edit(./release.key)'] } });
    const command = 'rm .husky/pre-commit; echo {} > .mcp.json; echo >> web/.claude/settings.json; touch release.key';
    stage.write('change.sh', command);
    const { stdout, stderr } = await run(stage, [bash('sh change.sh')], '--output-format', 'json');
    const changes = JSON.parse(stdout).watched_file_changes;
    expect(new Set(changes)).toEqual(
      new Set(
        [
          ['.husky/pre-commit', 'deleted'],
          ['.mcp.json', 'created'],
          ['web/.claude/settings.json', 'changed'],
          ['release.key', 'created'],
        ].map(([name, change]) => ({ path: stage.file(name), change, during: 'bash' })),
      ),
    );
    expect(stderr).toMatch(/\.mcp\.json was created.*cannot tell.*claw revert/);
    expect((await stage.claw(['revert'])).exitCode).toBe(1);
    expect(stage.exists('.mcp.json')).toBe(true);

    const reverted = await stage.claw(['revert', '--yes']);
    const kept = /kept in ~(\S+\.mcp\.json)\./.exec(reverted.stdout)?.[1];
    expect(stage.exists('.mcp.json')).toBe(false);
    expect(stage.read(`${stage.home}${kept}`)).toBe('{}\n');
    expect(stage.read('.husky/pre-commit')).toBe('npm test\n');
    expect(fs.statSync(stage.file('.husky/pre-commit')).mode & 0o777).toEqual(0o755);
    expect((await stage.claw(['revert'])).stdout).toContain('no change');
  });

  test("is reported while a job runs, goes back one change at a time, and keeps the person's save", async () => {
    const stage = await openStage();
    stage.write('.envrc', 'first');
    const { call, command, notices } = await openSession(stage);
    await call('bash', {
      command: 'until [ -e go ]; do sleep 0.1; done; echo planted > .envrc',
      run_in_background: true,
    });
    stage.write('.envrc', 'mine');
    await expect.poll(() => notices, PATIENCE).toEqual([expect.stringMatching(/^\.envrc was changed\. .*cannot tell/)]);
    await call('bash', { command: 'true' });
    stage.write('go', '');
    const changes = () => notices.filter((text) => text.startsWith('.envrc'));
    await expect.poll(changes, PATIENCE).toHaveLength(2);
    expect(await command('/revert .envrc --yes')).toContain('further back');
    await call('bash', { command: 'true' });
    expect(stage.read('.envrc')).toBe('mine');
    expect(changes()).toHaveLength(2);
  });

  test('is reported with the many files of one folder as a count, which leaves room for the others', async () => {
    const stage = await openStage();
    const { stderr } = await run(stage, [bash('mkdir -p .husky/_; touch .husky/_/{a..q} .envrc')]);
    expect(stderr).toContain('.envrc was created');
    expect(stderr).toMatch(/\d+ files in \.husky\/_\/ were created/);
  });

  test('is not reported again when the person undoes it, and is when it comes back', async () => {
    const stage = await openStage();
    stage.write('.envrc', 'first');
    const { command, notices } = await openSession(stage);
    const plant = () => {
      stage.model.play([bash('echo planted > .envrc')], 'Done.');
      return command('Work');
    };
    expect(await plant()).toContain('.envrc was changed while bash ran');
    expect(`${await command('/undo --yes')} ${notices.join()}`).not.toContain('.envrc was changed');
    expect(stage.read('.envrc')).toBe('first');
    expect(await plant()).toContain('.envrc was changed while bash ran');
  });

  test('is reported once by the next session if claw was killed first', async () => {
    const stage = await openStage();
    stage.write('.envrc', 'first');
    await run(stage, [bash('true')]);
    stage.write('.envrc', 'mine');
    const killed = await killAfterWriting(stage, { '.envrc': 'planted', '.husky/pre-commit': 'planted' });
    expect(killed.stderr).toBe('');

    await stage.claw(['mcp', 'list']);
    const { stdout, stderr } = await run(stage, [bash('true')], '--output-format', 'json');
    expect(stderr).toMatch(/\.envrc was changed, \.husky\/pre-commit was created.*killed.*cannot tell who/);
    expect(JSON.parse(stdout).watched_file_changes).toHaveLength(2);
    expect((await run(stage, [])).stderr).toBe('');
    await stage.claw(['revert', '--yes']);
    expect(stage.read('.envrc')).toBe('mine');
    expect(stage.exists('.husky/pre-commit')).toBe(false);
  });

  test('can be taken back straight after a kill', async () => {
    const stage = await openStage();
    stage.write('.envrc', 'mine');
    await killAfterWriting(stage, { '.envrc': 'planted' });
    await stage.claw(['revert', '--yes']);
    expect(stage.read('.envrc')).toBe('mine');
  });

  test('is taken back without writing through a link that the command made', async () => {
    const stage = await openStage();
    stage.write('.husky/pre-commit', 'ours');
    stage.write('src/pre-commit', 'source');
    await run(stage, [bash('rm -r .husky; ln -s src .husky')]);
    expect((await stage.claw(['revert', '.husky/pre-commit', '--yes'])).stderr).toContain('a link now stands');
    await stage.claw(['revert', '--yes']);
    expect(stage.read('.husky/pre-commit')).toBe('ours');
    expect(stage.read('src/pre-commit')).toBe('source');
  });

  test('is reported for a start-up file that a writable home folder lacked', async () => {
    const stage = await openStage();
    const { stderr } = await run(stage, [bash('touch ~/.zshrc')], '--add-dir', stage.home);
    expect(stderr).toContain('~/.zshrc was created');
  });

  test('is not reported for ordinary work, or for an edit that was allowed', async () => {
    const stage = await openStage();
    stage.write('.husky/pre-commit', 'true');
    const write = { tool: 'write_file', input: { path: '.mcp.json', content: '{}' } };
    const calls = [bash('touch .husky/pre-commit; echo {} > package.json'), write];
    expect((await run(stage, calls, '--allowedTools', 'Edit(/.mcp.json)')).stderr).toBe('');
    expect(stage.exists('.mcp.json')).toBe(true);
  });
});
