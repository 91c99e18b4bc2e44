import { expect, test } from 'vitest';
import { openStage, type Stage } from '../support/stage.ts';

const lastBody = (stage: Stage) => stage.model.requests.at(-1)!.body;
const messagesOf = (stage: Stage) => JSON.stringify(lastBody(stage).messages);
const toolsOf = (stage: Stage) => lastBody(stage).tools?.map((tool) => tool.name);

test('a custom command takes arguments, files, command output and a model', async () => {
  const stage = await openStage();
  stage.write('notes.txt', 'NOTES');
  stage.write('other.txt', 'UNASKED');
  stage.write(
    '.claude/commands/team/Review It.md',
    '---\nargument-hint: [file] [why]\nmodel: haiku\n---\nReview @$0 for $1.\nSaid: !`echo "$1" @other.txt`',
  );
  const { exitCode } = await stage.claw([
    '-p',
    '/team:review-it notes.txt "a; touch made !`touch made`"',
    '--dangerously-skip-permissions',
  ]);
  expect(exitCode).toBe(0);
  expect(messagesOf(stage)).toContain(
    'Review @notes.txt for a; touch made !`touch made`.\\nSaid: a; touch made !`touch made` @other.txt',
  );
  expect(messagesOf(stage).match(/NOTES|UNASKED/g)).toEqual(['NOTES']);
  expect(stage.exists('made')).toBe(false);
  expect(lastBody(stage).model).toContain('haiku');
  expect(toolsOf(stage)).not.toContain('Skill');
  expect((await stage.claw(['-p', '/help'])).stdout).toContain('/team:review-it [file] [why]');
});

test("a project's allowed-tools count only once trusted", async () => {
  const stage = await openStage();
  stage.write('.claude/commands/mark.md', '---\nallowed-tools: Bash(touch *)\n---\n!`touch first`');
  const run = () => {
    stage.model.play([
      { tool: 'bash', input: { command: 'touch second' } },
      { tool: 'bash', input: { command: 'mkdir third' } },
    ]);
    return stage.claw(['-p', '/mark', '--permission-mode', 'prompt']);
  };
  expect((await run()).stderr).toContain('claw trust');
  expect(['first', 'second', 'third'].filter(stage.exists)).toEqual([]);
  expect((await stage.claw(['trust', '--yes'])).stdout).toContain('Bash(touch *)');
  await run();
  expect(['first', 'second', 'third'].filter(stage.exists)).toEqual(['first', 'second']);
});

test("a person's own /commit replaces claw's, but /status stays", async () => {
  const stage = await openStage();
  stage.write('.claw/commands/commit.md', 'OUR WAY');
  stage.write('.claw/commands/status.md', 'OUR STATUS');
  expect((await stage.claw(['-p', '/commit quickly'])).stderr).toContain('runs as /project:status');
  expect(messagesOf(stage)).toContain('OUR WAY\\n\\nARGUMENTS: quickly');
  await stage.claw(['-p', '/project:status']);
  expect(messagesOf(stage)).toContain('OUR STATUS');
});

test('the model sees a list of skills, and a body only on use', async () => {
  const stage = await openStage();
  const folder = `${stage.home}/.claw/skills/pdf`;
  stage.write(`${folder}/SKILL.md`, '---\nname: pdf\ndescription: Use when: forms\n---\nBODY $ARGUMENTS');
  stage.write(`${folder}/forms.md`, 'RESOURCE');
  stage.write('.claude/skills/ship/skill.md', '---\ndescription: Ships\ndisable-model-invocation: true\n---\nSHIP');
  stage.model.play(
    [{ tool: 'Skill', input: { skill: 'pdf', args: 'a.pdf' } }],
    [
      { tool: 'read_file', input: { path: `${folder}/forms.md` } },
      { tool: 'Skill', input: { skill: 'ship' } },
    ],
  );
  await stage.claw(['-p', 'fill it in']);
  const first = JSON.stringify(stage.model.requests[0]?.body);
  expect(first).toContain('- pdf: Use when: forms');
  expect(first).not.toMatch(/BODY|Ships/);
  expect(stage.results()).toMatchObject([
    { text: `This skill's own files are in ${folder}\n\nBODY a.pdf` },
    { text: expect.stringContaining('RESOURCE') },
    { isError: true },
  ]);
  await stage.claw(['-p', '/ship']);
  expect(messagesOf(stage)).toContain('SHIP');
});

test('an agent file gives a subagent its instructions, tools and model', async () => {
  const stage = await openStage();
  stage.write(
    '.claude/agents/critic.md',
    '---\nname: critic\ndescription: Examples: <a>b: c</a>\ntools: Read, Grep\nmodel: haiku\n---\nBE STRICT',
  );
  stage.write('.claude/agents/vague.md', 'No fields');
  stage.model.play(
    [{ tool: 'Agent', input: { description: 'Check', prompt: 'Look', subagent_type: 'critic' } }],
    'Fine.',
  );
  const { stderr } = await stage.claw(['-p', 'check']);
  const child = stage.model.requests[1]!.body;
  expect(JSON.stringify(child.system)).toContain('BE STRICT');
  expect(child.tools?.map((tool) => tool.name).toSorted()).toEqual(['grep_search', 'read_file']);
  expect(child.model).toContain('haiku');
  expect(stderr).toMatch(/vague\.md.*description/);
});
