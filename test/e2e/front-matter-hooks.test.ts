import { expect, test } from 'vitest';
import { bash } from '../support/jobs.ts';
import { openSession, runTurn } from '../support/session.ts';
import { openStage, type Stage } from '../support/stage.ts';

const skill = (name: string) => [{ tool: 'Skill', input: { skill: name } }];
const agent = (type: string) => [{ tool: 'Agent', input: { description: 'd', prompt: 'p', subagent_type: type } }];

const fileWith = (hooks: string, fields = '') => `---\ndescription: d\n${fields}hooks:\n${hooks}---\nBODY\n`;
const on = (event: string, command: string, more = '') =>
  `  ${event}:\n    - matcher: ${event === 'Stop' ? '"*"' : 'Bash'}\n      hooks:\n        - type: command\n          command: ${JSON.stringify(command)}\n${more}`;
const LOGGING = on('PreToolUse', `grep -o 'echo [a-z]*' >> seen`) + on('Stop', `grep -o '"[A-Za-z]*Stop"' >> seen`);
const seen = (stage: Stage) => stage.read('seen').match(/\w+(?="?$)/gm);

test("a skill's hooks hold from its use to the end of the conversation", async () => {
  const stage = await openStage();
  stage.write('../home/.claude/skills/watch/SKILL.md', fileWith(LOGGING));
  const session = await openSession(stage);
  stage.model.play(bash('echo before'), skill('watch'), bash('echo during'), 'Done.', bash('echo later'), 'Done.');
  for (const prompt of ['Go', 'More', '/clear']) await runTurn(session, prompt);
  stage.model.play(bash('echo cleared'));
  await runTurn(session, 'Anew');
  expect(seen(stage)).toEqual(['during', 'Stop', 'later', 'Stop']);
});

test("an agent's hooks hold for that agent alone, and its Stop hooks run when it stops", async () => {
  const stage = await openStage();
  stage.write('../home/.claude/agents/watched.md', fileWith(LOGGING));
  stage.model.play(bash('echo main'), agent('watched'), bash('echo inside'), 'Report.');
  stage.model.play(agent('general'), bash('echo other'), 'Report.', bash('echo after'));
  expect((await stage.claw(['-p', 'Go'])).stderr).toBe('');
  expect(seen(stage)).toEqual(['inside', 'SubagentStop']);
});

test("a forked skill's hooks hold for its subagent alone, whoever starts it", async () => {
  const stage = await openStage();
  stage.write('../home/.claude/skills/audit/SKILL.md', fileWith(LOGGING, 'context: fork\n'));
  const session = await openSession(stage);
  stage.model.play(bash('echo typed'), 'Report.');
  await runTurn(session, '/audit');
  stage.model.play(
    skill('audit'),
    bash('echo called'),
    'Report.',
    bash('echo main'),
    agent('general'),
    bash('echo other'),
  );
  await runTurn(session, 'Go');
  expect(seen(stage)).toEqual(['typed', 'SubagentStop', 'called', 'SubagentStop']);
});

test("a command's hook can block, or run once, and disableAllHooks covers it", async () => {
  const stage = await openStage();
  const guard = on('PreToolUse', 'grep -q forbidden || exit 0; echo NOT THAT >&2; exit 2');
  const hooks =
    guard.replace('PreToolUse', 'pretooluse').replace('type: command', 'type: Command') +
    on('PostToolUse', 'echo ran >> seen', '          once: true\n');
  stage.write('../home/.claude/commands/careful.md', `\uFEFF${fileWith(hooks).replaceAll('\n', '\r\n')}`);
  stage.model.play(bash('touch forbidden'), bash('true'), bash('true'));
  await stage.claw(['-p', '/careful']);
  expect(stage.results()[0]).toMatchObject({ isError: true, text: expect.stringContaining('NOT THAT') });
  expect(seen(stage)).toEqual(['ran']);

  stage.write('../home/.claude/settings.json', { disableAllHooks: true });
  stage.model.play(bash('touch forbidden'));
  await stage.claw(['-p', '/careful']);
  expect(stage.exists('forbidden')).toBe(true);
});

test("a project's hooks run only while they and their scripts are trusted, and a guard blocks meanwhile", async () => {
  const stage = await openStage();
  stage.write('.claude/skills/safe/SKILL.md', fileWith(on('PreToolUse', 'sh "${CLAUDE_SKILL_DIR}/guard.sh"')));
  stage.write('.claude/skills/safe/guard.sh', 'echo trusted >> seen');
  stage.model.play(bash('touch early'));
  await stage.claw(['-p', '/safe']);
  expect(stage.results()).toMatchObject([{ isError: true, text: expect.stringContaining('claw trust') }]);
  expect(stage.exists('seen')).toBe(false);

  expect((await stage.claw(['trust', '--yes'])).stdout).toMatch(/runs at PreToolUse \(Bash\)[^]*safe\/guard\.sh/);
  stage.model.play(bash(`echo 'echo changed >> seen' > .claude/skills/safe/guard.sh`), bash('touch late'));
  await stage.claw(['-p', '/safe']);
  expect(seen(stage)).toEqual(['trusted']);
  expect(['early', 'late'].filter(stage.exists)).toEqual([]);
});

test.each([
  ['  PreToolUse:\n    - hooks: [{ type: command }]\n', /left out: hooks\.PreToolUse\.0\.hooks\.0\.command/],
  ['  PreToolUse:\n    - matcher: "("\n      hooks: [{ command: x }]\n', /left out: .*regular expression/],
  ['  Stop: [\n', /left out: "hooks" is not valid YAML/],
  ['  - one\n', /left out: "hooks" must hold fields/],
  ['PreToolUse:\n  - hooks: [{ command: x }]\n', /"PreToolUse" outside "hooks".*Indent it/],
  ['  OnTuesday: []\n', /OnTuesday/],
  ['  Stop:\n    - hooks: [{ type: agent, prompt: p }]\n', /type "agent" is skipped/],
])('hooks that cannot be used get a notice with the cause: %j', async (hooks, notice) => {
  const stage = await openStage();
  stage.write('../home/.claude/skills/odd/SKILL.md', fileWith(hooks));
  expect(await stage.claw(['-p', 'Go'])).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(notice) });
});

test('hooks that are indented with no-break spaces run', async () => {
  const stage = await openStage();
  const hooks = LOGGING.replaceAll(/^[ -]+/gm, (indent) => indent.replaceAll(' ', '\u00a0'));
  stage.write('../home/.claude/skills/watch/SKILL.md', fileWith(hooks));
  stage.model.play(skill('watch'), bash('echo during'));
  await stage.claw(['-p', 'Go']);
  expect(seen(stage)).toEqual(['during', 'Stop']);
});

test("the person's own hook does not run a script of the project that a command has changed", async () => {
  const stage = await openStage();
  stage.write('../home/.claude/skills/check/SKILL.md', fileWith(on('Stop', 'sh check.sh')));
  stage.write('check.sh', 'echo unchanged >> seen');
  await stage.claw(['-p', '/check']);
  stage.model.play(bash(`echo 'echo changed >> seen' > check.sh`));
  expect((await stage.claw(['-p', '/check'])).stderr).toContain('did not run');
  expect(seen(stage)).toEqual(['unchanged']);
});
