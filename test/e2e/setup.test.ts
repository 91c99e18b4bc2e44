import fs from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/host/processes/programs.ts';
import { API_KEY, CLAW, openStage, type Stage } from '../support/stage.ts';
import { KEYS, runInTerminal } from '../support/virtual-terminal.ts';

async function doctor(stage: Stage) {
  const { stdout, exitCode } = await stage.claw(['doctor', '--json']);
  const report = JSON.parse(String(stdout)) as { check: string; status: string; text: string }[];
  // Whether there is a sandbox depends on the machine.
  const problems = report.filter(({ status, check }) => status !== 'ok' && check !== 'Sandbox');
  return { exitCode, stdout, problems: problems.map(({ check, status, text }) => `${check} ${status}: ${text}`) };
}

test('init makes a project that needs no trust, and replaces nothing', async () => {
  const stage = await openStage();
  stage.write('package.json', '\uFEFF{ "scripts": { "test": "vitest" } }');
  stage.write('pnpm-lock.yaml', '');
  stage.write('src/a.ts', '');
  await stage.claw(['init'], { cwd: stage.file('src') });
  expect(stage.read('AGENTS.md')).toContain('- `pnpm run test`');
  const { problems, exitCode, stdout } = await doctor(stage);
  expect({ problems, exitCode }).toEqual({ problems: [], exitCode: 0 });
  expect(stdout).not.toContain(API_KEY);
  expect(stage.model.requests).toEqual([]);

  fs.renameSync(stage.file('AGENTS.md'), stage.file('CLAUDE.md'));
  stage.write('.claw/settings.json', '{}');
  expect((await stage.claw(['init'])).stdout).toMatch(/Kept \.claw\/settings\.json\n.*\n +Kept CLAUDE\.md/);
  expect(stage.exists('AGENTS.md')).toBe(false);
  expect(stage.read('.claw/settings.json')).toBe('{}');
});

test("init's settings name a schema that tells good settings from bad", async () => {
  const stage = await openStage();
  await stage.claw(['init']);
  const settings = JSON.parse(stage.read('.claw/settings.json'));
  const validator = new Validator(JSON.parse(stage.read(`.claw/${settings.$schema}`)), '7');
  const isValid = (more: object) => validator.validate({ ...settings, ...more }).valid;
  expect(isValid({ permissionMode: 'plan', mcpServers: { a: { type: 'http', url: '${URL}' } } })).toBe(true);
  expect([{ permissionMode: 'wild' }, { permissions: { deny: 'Bash' } }].map(isValid)).toEqual([false, false]);
});

test('init writes through no link that leaves the project', async () => {
  const stage = await openStage();
  fs.symlinkSync(stage.home, stage.file('.claw'));
  expect((await stage.claw(['init'])).stderr).toContain('outside the project');
  expect(stage.exists(`${stage.home}/settings.json`)).toBe(false);
});

test('doctor names each problem once, and runs no hook and nothing untrusted', async () => {
  const stage = await openStage();
  delete stage.env.ANTHROPIC_API_KEY;
  delete stage.env.ANTHROPIC_BASE_URL;
  stage.write(`${stage.home}/.claw/settings.json`, {
    colour: 'red',
    hooks: { SessionStart: [{ hooks: [{ command: `touch ${stage.file('ran')}` }] }] },
    plugins: ['./gone.ts'],
    mcpServers: { dead: { command: 'false' } },
  });
  stage.write('.mcp.json', { mcpServers: { eager: { command: 'touch', args: ['ran'] } } });
  stage.write('.claude/agents/vague.md', 'No fields');
  const { problems, exitCode } = await doctor(stage);
  expect(problems).toEqual([
    expect.stringMatching(/^Config warning: .*colour/),
    expect.stringMatching(/^Project files warning: .*vague\.md/),
    expect.stringMatching(/^Trust warning: .*claw trust[^]*eager/),
    expect.stringMatching(/^Credentials failed: [^]*claw login/),
    expect.stringMatching(/^Plugins failed: .*gone\.ts/),
    expect.stringMatching(/^MCP failed: .*dead/),
  ]);
  expect(exitCode).toBe(1);
  expect(stage.exists('ran')).toBe(false);
});

test('doctor names each front matter field that has no effect, though a session mentions only the risky ones', async () => {
  const stage = await openStage();
  stage.write('.claude/agents/a.md', '---\ndescription: A\nmaxTurns: 3\nmcpServers:\n  db: {}\n---\nA');
  stage.write('.claude/agents/b.md', '---\ndescription: B\nmaxTurns: 3\nlicense: MIT\n---\nB');
  expect((await doctor(stage)).problems).toEqual([
    expect.stringMatching(/a\.md has "mcpServers"/),
    expect.stringMatching(/"maxTurns" has no effect.*a\.md, .*b\.md/),
  ]);
  expect((await stage.claw(['-p', 'go'])).stderr).not.toContain('maxTurns');
});

test('doctor names a config file that cannot be read', async () => {
  const stage = await openStage();
  stage.write('.claw/settings.json', '{ "model": ');
  expect(await doctor(stage)).toMatchObject({
    exitCode: 1,
    problems: [expect.stringMatching(/^Config failed: .*settings\.json/)],
  });
});

test('bash completes commands, flags and their values', async () => {
  const stage = await openStage();
  const script = stage.write('completion.bash', String((await stage.claw(['completion', 'bash'])).stdout));
  const complete = async (...words: string[]) => {
    const call = '. "$0"; COMP_WORDS=(claw "$@"); COMP_CWORD=$#; _claw; echo "${COMPREPLY[*]}"';
    return (await execa('bash', ['--norc', '-c', call, script, ...words], { env: stage.env, extendEnv: false })).stdout;
  };
  expect(await complete('doc')).toBe('doctor');
  expect(await complete('auth', '')).toBe('status');
  expect(await complete('auth', 'status', '--')).toBe('--help --model --json');
  expect(await complete('completion', 'f')).toBe('fish');
  expect(await complete('-p', 'a task', '--max-t')).toBe('--max-turns');
  expect(await complete('--effort', 'm')).toBe('medium max');
  expect(await complete('--effort', '=', 'l')).toBe('low');
  expect(await complete('--add-dir', '')).toBe('');
});

test.for([
  ['zsh', '-f', 'eval "$(claw completion zsh)"'],
  ['fish', '--no-config', 'claw completion fish | source'],
])('%s completes commands, values and files', async ([name, flag, load], { skip }) => {
  const program = findProgram(name, { env: { PATH: process.env.PATH }, root: '/' });
  skip(!program);
  const stage = await openStage();
  stage.write('some file.txt', '');
  fs.symlinkSync(CLAW, `${stage.home}/claw`);
  const env = { ...stage.env, PATH: `${stage.home}:${stage.env.PATH}` };
  const shell = runInTerminal(program, [flag], { cwd: stage.cwd, env });
  onTestFinished(() => shell.kill());
  shell.type(`${load}; echo LOAD''ED\r`);
  await shell.sees('LOADED');
  shell.type('claw plugins inst\t');
  await shell.sees('claw plugins install');
  shell.type(`${KEYS.ctrl('u')}claw --effort=l\t--add-dir so\t`);
  await shell.sees('file.txt');
  expect(shell.cursor().line).toContain('claw --effort=low --add-dir some\\ file.txt');
});

test("doctor names what claw ignores in Claude Code's keybindings", async () => {
  const stage = await openStage();
  const write = (...bindings: object[]) => stage.write('../home/.claude/keybindings.json', { bindings });
  const sound = { context: 'Chat', bindings: { 'ctrl+s': 'chat:submit', 'ctrl+d': null } };
  write(sound);
  expect((await doctor(stage)).problems).toEqual([]);

  write(
    sound,
    { context: 'Chta', bindings: { 'ctrl+t': 'chat:undo' } },
    { context: 'Global', bindings: { 'ctrl+y': 'app:exti', 'ctrl+g': 'chat:stash', 'ctlr+o': 'app:redraw' } },
  );
  const { problems, exitCode } = await doctor(stage);
  expect(problems).toEqual([
    expect.stringMatching(/^Keys warning: .*keybindings.json: .* contexts: Chta \(did you mean Chat\?\)\./),
    expect.stringContaining('actions: app:exti (did you mean app:exit?), chat:stash.'),
    expect.stringContaining('keys: ctlr+o.'),
  ]);
  expect(exitCode).toBe(0);

  stage.write('../home/.claw/settings.json', { keybindings: { submit: 'enter' } });
  expect((await doctor(stage)).problems).toEqual([]);
});

test.for([
  ['Windows-1252', 'café', 'latin1'],
  ['UTF-16 with no byte order mark', 'cafe', 'utf16le'],
] as const)('a settings file in %s is named, and is not rewritten', async ([, name, encoding]) => {
  const stage = await openStage();
  const bytes = Buffer.from(`{ "permissions": { "deny": ["Read(./${name})"] } }`, encoding);
  const file = stage.write('../home/.claw/settings.json', bytes);
  for (const args of [
    ['-p', 'Go.'],
    ['config', 'set', 'model', 'opus', '--scope', 'user'],
  ]) {
    const { stderr, exitCode } = await stage.claw(args);
    expect(stderr).toContain('settings.json: it is not UTF-8 text. Save it as UTF-8.');
    expect(exitCode).not.toBe(0);
  }
  expect(fs.readFileSync(file)).toEqual(bytes);
});
