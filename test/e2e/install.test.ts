import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { openStage, type Stage } from '../support/stage.ts';

const root = path.resolve(import.meta.dirname, '../..');
const INSTALL_MS = 900_000;

/** npm runs with the machine's own config, which knows its registry, but without what `npm test` added. */
const npmEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
const npm = (cwd: string, ...args: string[]) =>
  execa('npm', [...args, '--prefer-offline'], { cwd, env: npmEnv, extendEnv: false });

/** The working tree as a repository of its own, since packing this one would rebuild dist/ under the other tests. */
async function commitCopy(stage: Stage) {
  const copy = path.join(stage.dir, 'source');
  const { stdout: files } = await execa('git', ['ls-files', '-co', '--exclude-standard'], { cwd: root, lines: true });
  for (const file of files.filter((name) => fs.existsSync(path.join(root, name))))
    fs.cpSync(path.join(root, file), path.join(copy, file));
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Source'],
  ])
    stage.git('-C', copy, ...args);
  return copy;
}

async function expectWorkingInstall(stage: Stage, source: string) {
  const prefix = path.join(stage.dir, 'global');
  await npm(stage.dir, 'install', '--global', '--prefix', prefix, source);
  fs.rmSync(path.join(stage.dir, 'source'), { recursive: true });
  stage.write('sum.js', 'exports.sum = (a, b) => a - b;\n');
  stage.write('plugins.config.ts', "export default { plugins: ['./shout.ts'] };");
  stage.write(
    'shout.ts',
    `import { definePlugin, defineTool } from 'claw-code/sdk';
     import { z } from 'zod';
     const inputSchema = z.object({ text: z.string() });
     const shout = defineTool({ name: 'shout', description: 'Shout.', inputSchema, requiredPermission: 'read-only', concurrencySafe: true, run: ({ text }) => text.toUpperCase() });
     export default definePlugin({ name: 'shout', tools: [shout] });`,
  );
  stage.model.play(
    [
      { tool: 'grep_search', input: { pattern: 'a - b' } },
      { tool: 'read_file', input: { path: 'sum.js' } },
      { tool: 'shout', input: { text: 'hi' } },
    ],
    [{ tool: 'edit_file', input: { path: 'sum.js', old_string: 'a - b', new_string: 'a + b' } }],
    [{ tool: 'bash', input: { command: `touch ~/outside; node -p "require('./sum.js').sum(40, 2)"` } }],
  );
  const options = { cwd: stage.cwd, env: stage.env, extendEnv: false, stdin: 'ignore' } as const;
  const { stdout } = await execa(path.join(prefix, 'bin/claw'), ['-p', 'Fix it.', '--trust'], options);
  const [found, , shouted, , ran] = stage.results().map(({ text }) => text);
  expect([stdout, found, shouted, ran]).toEqual([
    'Done.',
    expect.stringContaining('sum.js'),
    'HI',
    expect.stringContaining('42'),
  ]);
  expect(stage.exists(path.join(stage.home, 'outside'))).toBe(false);
}

it('installs from a tarball', { timeout: INSTALL_MS }, async () => {
  const stage = await openStage();
  const source = await commitCopy(stage);
  await npm(source, 'ci');
  const { stdout } = await npm(source, 'pack', '--silent', '--pack-destination', stage.dir);
  await expectWorkingInstall(stage, path.join(stage.dir, stdout.trim().split('\n').at(-1)));
});

it('installs from a git URL', { timeout: INSTALL_MS }, async () => {
  const stage = await openStage();
  await expectWorkingInstall(stage, `git+file://${await commitCopy(stage)}`);
});
