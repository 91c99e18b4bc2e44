import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { openStage } from '../../support/stage.ts';

async function firstPrompt(files: Record<string, string>, setUp = '', args: string[] = []) {
  const stage = await openStage();
  for (const [name, content] of Object.entries(files)) stage.write(name, content);
  execaSync('sh', ['-c', setUp], { cwd: stage.cwd, env: stage.env, extendEnv: false });
  // On a busy machine git's answer may follow as a note.
  stage.model.play([{ tool: 'Sleep', input: { duration_ms: 1000 } }]);
  await stage.claw(['-p', 'Go.', ...args]);
  return JSON.stringify(stage.model.requests.at(-1));
}

const commit = (subject: string) =>
  `git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m '${subject}'`;

it("names the project's files, package managers, environment and recent commits", async () => {
  const prompt = await firstPrompt(
    {
      'package.json': '\uFEFF{ "scripts": { "test": "vitest", "lint": "oxlint" } }\r\n',
      'pnpm-lock.yaml': '',
      'uv.lock': '',
      'src/a.py': '',
      '.venv/pyvenv.cfg': '',
    },
    `git init -q && ${commit('Add the heron')}`,
  );
  expect(prompt).toContain('Files: src/ package.json pnpm-lock.yaml uv.lock');
  expect(prompt).toContain('Package manager: pnpm (scripts: test lint), uv');
  expect(prompt).toContain('Python environment: .venv (not activated)');
  expect(prompt).toMatch(/Recent commits:\\n\w+ Add the heron/);
});

it('reads a package.json with a comment and a trailing comma', async () => {
  const text = '{\n  // ours\n  "packageManager": "yarn@4.0.0",\n  "scripts": { "test": "x", },\n}';
  expect(await firstPrompt({ 'package.json': text })).toContain('Package manager: yarn (scripts: test)');
});

it('shows neither what a rule hides nor a secret in a commit', async () => {
  const prompt = await firstPrompt(
    { 'salaries.csv': '', '.env': 'DB_PASSWORD=hunter2-long-4711-x', '.gitignore': '*' },
    `git init -q && ${commit('Use hunter2-long-4711-x')}`,
    ['--disallowedTools', 'Read(./salaries.csv)'],
  );
  expect(prompt).toContain('Use [claw-masked:DB_PASSWORD');
  expect(prompt).not.toMatch(/salaries|hunter2/);
});

it('names no tool that needs a person when nobody is there, and no tool that is not on offer', async () => {
  expect(await firstPrompt({}, '', ['--permission-mode', 'plan'])).not.toMatch(/AskUserQuestion|ExitPlanMode/);
  expect(await firstPrompt({}, '', ['--tools', 'Read,Sleep'])).not.toMatch(/subagent|to-do|bash/i);
});

it('gives the status of a repository that has no commit yet', async () => {
  const prompt = await firstPrompt({ 'heron.txt': '' });
  expect(prompt).toContain('Git status:\\n## No commits yet on main\\n?? heron.txt');
  expect(prompt).not.toContain('Recent commits');
});
