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

/** Resolves to a function that runs the installed claw. Both it and npm run on the first Node on the stage's PATH. */
async function installGlobally(stage: Stage, source: string) {
  const prefix = path.join(stage.dir, 'global');
  await execa('npm', ['install', '--global', '--prefer-offline', '--prefix', prefix, source], {
    cwd: stage.dir,
    env: { ...npmEnv, PATH: `${stage.env.PATH}:${npmEnv.PATH}` },
    extendEnv: false,
  });
  fs.rmSync(path.join(stage.dir, 'source'), { recursive: true });
  const options = { cwd: stage.cwd, env: stage.env, extendEnv: false, stdin: 'ignore' } as const;
  return (...args: string[]) => execa(path.join(prefix, 'bin/claw'), args, options);
}

/** Leaves the stage a Node 20 and npm, and the way to this machine's registry, but none of its npm config. */
async function useNode20(stage: Stage) {
  const folder = path.join(stage.dir, 'node-20');
  stage.write(path.join(folder, 'package.json'), { allowScripts: { node: true } });
  await npm(folder, 'install', 'node@20');
  const bin = path.join(folder, 'node_modules/node/bin');
  fs.symlinkSync((await execa('sh', ['-c', 'command -v npm'])).stdout, path.join(bin, 'npm'));
  const route = Object.entries(npmEnv).filter(([name]) => /^(NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)$/i.test(name));
  Object.assign(stage.env, Object.fromEntries(route), { PATH: `${bin}:/usr/bin:/bin` });
  const { stdout: registry } = await npm(stage.dir, 'config', 'get', 'registry');
  stage.write(path.join(stage.home, '.npmrc'), `registry=${registry}\n`);
}

/** minimist as published, with its own tests. Its linters and coverage tools are left out, for speed. */
async function checkOutMinimist(stage: Stage) {
  await npm(stage.dir, 'pack', 'minimist@1.2.8');
  await execa('tar', ['-xzf', 'minimist-1.2.8.tgz', '--strip-components=1', '-C', stage.cwd], { cwd: stage.dir });
  const manifest = JSON.parse(stage.read('package.json'));
  const { tape } = manifest.devDependencies;
  stage.write('package.json', { ...manifest, scripts: { test: 'tape test/*.js' }, devDependencies: { tape } });
  stage.write('.gitignore', 'node_modules\n');
  await npm(stage.cwd, 'install');
  stage.git('add', '.');
  stage.git('commit', '-qm', 'minimist');
}

async function expectWorkingInstall(stage: Stage, claw: Awaited<ReturnType<typeof installGlobally>>) {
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
  const { stdout } = await claw('-p', 'Fix it.', '--trust');
  const [found, , shouted, , ran] = stage
    .results()
    .slice(-5)
    .map(({ text }) => text);
  expect(stdout).toBe('Done.');
  expect(found).toContain('sum.js');
  expect(shouted).toBe('HI');
  expect(ran).toContain('42');
  expect(stage.exists(path.join(stage.home, 'outside'))).toBe(false);
}

it('installs from a tarball', { timeout: INSTALL_MS }, async () => {
  const stage = await openStage();
  const source = await commitCopy(stage);
  await npm(source, 'ci');
  const { stdout } = await npm(source, 'pack', '--silent', '--pack-destination', stage.dir);
  const tarball = path.join(stage.dir, stdout.trim().split('\n').at(-1));
  await expectWorkingInstall(stage, await installGlobally(stage, tarball));
});

it('installs from a git URL on Node 20, then edits, tests and commits a package', { timeout: INSTALL_MS }, async () => {
  const stage = await openStage();
  await Promise.all([useNode20(stage), checkOutMinimist(stage)]);
  const claw = await installGlobally(stage, `git+file://${await commitCopy(stage)}`);

  const bash = (command: string) => [{ tool: 'bash', input: { command } }];
  const test = `require('tape')('binary', (t) => { t.equal(require('..')(['-n', '0b11']).n, 3); t.end(); });\n`;
  const change = { path: 'index.js', old_string: '/^0x[0-9a-f]+$/i', new_string: '/^0(x[0-9a-f]+|b[01]+)$/i' };
  stage.model.play(
    [
      { tool: 'read_file', input: { path: 'index.js' } },
      { tool: 'write_file', input: { path: 'test/binary.js', content: test } },
    ],
    bash('npm test | tail -5'),
    [{ tool: 'edit_file', input: change }],
    bash('node --version; touch ~/outside; npm test | tail -5'),
    bash(`git add -A && git commit -qm "$(cat <<'EOF'\nDon't take 0b11 for text\nEOF\n)"`),
  );
  const { stderr } = await claw('-p', 'Parse binary numbers.');
  const [, , before, , after] = stage.results().map(({ text }) => text);
  expect(stderr).toMatch(/^claw: Node 20\.\S+ is too old/);
  expect(stage.exists(path.join(stage.home, '.claw/node-24'))).toBe(true);
  expect(before).toMatch(/# fail +1/);
  expect(after).toMatch(/^v20\.[^]*# ok/);
  expect(stage.git('show', '--name-only', '--format=%s')).toBe("Don't take 0b11 for text\n\nindex.js\ntest/binary.js");
  expect(stage.git('status', '--short')).toBe('');
  expect(stage.exists(path.join(stage.home, 'outside'))).toBe(false);

  await expectWorkingInstall(stage, claw);
});
