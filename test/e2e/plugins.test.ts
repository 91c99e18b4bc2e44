import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { startRegistry, tarballOf, writePackage } from '../support/npm-registry.ts';
import { pluginSource, toolSource } from '../support/plugins.ts';
import { CLAW, openStage, scratchDir } from '../support/stage.ts';

const NAME = '@team/claw-plugin-demo';
const demo = (reply: string, extra = {}) => pluginSource('demo', [toolSource('demo', `return ${reply};`, extra)]);

async function openShop() {
  const [stage, registry] = [await openStage(), await startRegistry()];
  Object.assign(stage.env, registry.env);
  const plugins = (...args: string[]) => stage.claw(['plugins', ...args]);
  async function succeed(...args: string[]) {
    const run = await plugins(...args);
    expect(run.exitCode, run.stderr + run.stdout).toBe(0);
    return run;
  }
  return {
    stage,
    registry,
    plugins,
    succeed,
    runDemo: async () => (await plugins('run', 'demo')).stdout,
    list: async () => JSON.parse((await succeed('list', '--json')).stdout),
    stored: () => fs.globSync('.claw/plugins/{*,.*}', { cwd: stage.home }),
  };
}

test('a package installs with its scripts off, and can be disabled, enabled and removed', async () => {
  const { stage, registry, succeed, runDemo, list, stored } = await openShop();
  const script = `touch ${stage.file('ran')}`;
  const manifest = {
    name: NAME,
    version: '1.0.0',
    scripts: { postinstall: script },
    peerDependencies: { 'claw-code': '*' },
  };
  registry.publish(manifest, demo("'one'", { domains: ['api.example.com'], env: ['DEMO_TOKEN'] }));

  const { stderr } = await succeed('install', NAME, '--yes');
  expect(stderr).toMatch(/fetched[^]*tool demo +read-only +api\.example\.com +DEMO_TOKEN/);
  expect(stage.exists('ran')).toBe(false);
  expect((await succeed('list')).stdout).toMatch(/^Plugin +Version +State +Scope +Access +Source$/m);
  expect(await list()).toMatchObject([
    {
      name: 'demo',
      source: NAME,
      version: '1.0.0',
      integrity: expect.stringMatching(/^sha512-/),
      state: 'enabled',
      scope: 'user',
    },
  ]);
  expect((await succeed('inspect', NAME)).stdout).toContain('DEMO_TOKEN');
  stage.model.play([{ tool: 'demo' }]);
  await stage.claw(['-p', 'go']);
  expect(stage.results()).toEqual([{ text: 'one', isError: false }]);

  await succeed('disable', 'demo');
  expect(await runDemo()).not.toBe('one');
  await succeed('enable', 'demo');
  expect(await runDemo()).toBe('one');
  await succeed('remove', 'demo');
  expect(await list()).toEqual([]);
  expect(stored()).toEqual([]);
  expect(stage.git('status', '--short')).toBe('');
});

test("a teammate's bare install gets the pinned versions, dependencies included", async () => {
  const { stage, registry, succeed, plugins, runDemo } = await openShop();
  const publish = (version: string) => {
    registry.publish({ name: 'word', version }, `export default 'word ${version}';`);
    registry.publish(
      { name: NAME, version, dependencies: { word: '^1' } },
      `import word from 'word';${demo(`'${version} ' + word`)}`,
    );
  };
  publish('1.0.0');
  await succeed('install', NAME, '--project', '--yes');
  expect(stage.read('.claw/plugins.lock.json')).not.toContain('127.0.0.1');
  publish('1.1.0');

  stage.env.HOME = scratchDir();
  expect((await plugins('install', '--yes')).stderr).toContain('claw trust');
  await stage.claw(['trust', '--yes']);
  expect((await plugins('run', 'demo')).stderr).toContain('version 1.0.0 is not installed');
  await succeed('install', '--yes');
  expect(await runDemo()).toBe('1.0.0 word 1.0.0');

  registry.publish({ name: NAME, version: '1.0.0' }, demo("'swapped'"));
  stage.env.HOME = scratchDir();
  await stage.claw(['trust', '--yes']);
  expect(await plugins('install', '--yes')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/is not what.*pins.*claw plugins update/),
  });
});

test('an update asks again only if it wants more access', async () => {
  const { registry, succeed, plugins, runDemo, stored } = await openShop();
  registry.publish({ name: NAME, version: '1.0.0' }, demo("'one'"));
  await succeed('install', NAME, '--yes');

  registry.publish({ name: NAME, version: '2.0.0' }, demo("'two'"));
  expect((await succeed('update')).stderr).toContain('from 1.0.0 to 2.0.0');
  registry.publish({ name: NAME, version: '3.0.0' }, demo("'three'", { env: ['SECRET'] }));
  expect(await plugins('update', 'demo')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('wants more access'),
  });
  expect(await runDemo()).toBe('two');
  await succeed('update', '--yes');
  expect(await runDemo()).toBe('three');
  expect(stored()).toHaveLength(1);
});

test('an install clears what a killed one left', async () => {
  const { stage, registry, succeed, stored } = await openShop();
  registry.publish({ name: NAME, version: '1.0.0' }, demo("'one'"));
  const killed = stage.claw(['plugins', 'install', NAME, '--yes']);
  await once(killed.stderr, 'data');
  killed.kill('SIGKILL');
  await killed;
  expect(stored()).toEqual([expect.stringContaining('.download-')]);
  await succeed('install', NAME, '--yes');
  expect(stored()).toEqual([expect.not.stringContaining('.download-')]);
});

test('a failed or refused install changes nothing', async () => {
  const { stage, registry, plugins, stored } = await openShop();
  registry.publish({ name: 'broken', version: '1.0.0' }, "throw new Error('no luck');");
  registry.publish({ name: 'fine', version: '1.0.0' }, demo("'fine'"));

  for (const [cause, ...args] of [
    ['404', 'missing', '--yes'],
    ['no luck', 'broken', '--yes'],
    ['--yes', 'fine'],
    ['does not exist', './nowhere.tgz'],
  ]) {
    expect(await plugins('install', '--project', ...args)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(stored()).toEqual([]);
  expect(stage.git('status', '--short')).toBe('');
});

test('a git URL, a folder and a tarball install with no script run, each in place of the last', async () => {
  const { stage, succeed, runDemo, list, stored } = await openShop();
  const script = `touch ${stage.file('ran')}`;
  const manifest = { name: NAME, version: '1.0.0', scripts: { prepare: script, prepack: script, install: script } };
  const repository = writePackage(manifest, demo("'git'"));
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Add'],
  ])
    stage.git('-C', repository, ...args);

  await succeed('install', `git+file://${repository}`, '--yes');
  expect(await runDemo()).toBe('git');
  expect((await list())[0].integrity).toEqual(stage.git('-C', repository, 'rev-parse', 'HEAD'));
  await succeed('install', writePackage(manifest, demo("'folder'")), '--yes');
  expect(await runDemo()).toBe('folder');
  await succeed('install', tarballOf(writePackage(manifest, demo("'tarball'"))), '--yes');
  expect(await runDemo()).toBe('tarball');
  expect(await list()).toHaveLength(1);
  expect(stored()).toHaveLength(1);
  expect(stage.exists('ran')).toBe(false);
});

test('a linked file is trusted, and a project plugin is disabled for one person only', async () => {
  const { stage, succeed, runDemo, list } = await openShop();
  stage.write('tools/demo.ts', demo("'linked'"));

  await succeed('link', 'tools/demo.ts', '--project', '--yes');
  const shared = stage.read('.claw/settings.json');
  expect(JSON.parse(shared)).toEqual({ plugins: ['./tools/demo.ts'] });
  expect(await runDemo()).toBe('linked');
  await succeed('disable', 'demo');
  expect(await list()).toMatchObject([{ state: 'disabled' }]);
  expect(stage.read('.claw/settings.json')).toMatchObject(shared);
  await succeed('enable', 'demo');
  expect(await runDemo()).toBe('linked');
  await succeed('remove', 'demo');
  expect(await list()).toEqual([]);
  expect(stage.exists('tools/demo.ts')).toBe(true);
});

test('a link takes the place of the installed plugin of its name, and a namesake in another scope is named', async () => {
  const { stage, registry, succeed, runDemo, list, stored } = await openShop();
  registry.publish({ name: NAME, version: '1.0.0' }, demo("'installed'"));
  await succeed('install', NAME, '--yes');
  await succeed('link', stage.write('work.mjs', demo("'linked'")), '--yes');
  expect(await runDemo()).toBe('linked');
  expect(await list()).toHaveLength(1);
  expect(stored()).toEqual([]);

  const { stderr } = await succeed('install', NAME, '--project', '--yes');
  await succeed('disable', /claw plugins disable (.*)/.exec(stderr)![1]!);
  expect(await runDemo()).toBe('installed');
});

test('the scaffold passes its test, and runs once it is packed and installed', async () => {
  const { stage, succeed } = await openShop();
  await succeed('create', 'word-count');
  const [root, cwd] = [path.resolve(CLAW, '../..'), stage.file('word-count')];
  const npm = (...args: string[]) => execa('npm', args, { cwd, env: stage.env, extendEnv: false });
  const manifest = JSON.parse(stage.read('word-count/package.json'));
  expect(manifest.devDependencies['claw-code']).toBe(`file:${root}`);

  // These links stand in for `npm install`, which would need the network.
  for (const name of Object.keys(manifest.devDependencies)) {
    fs.mkdirSync(path.dirname(path.join(cwd, 'node_modules', name)), { recursive: true });
    fs.symlinkSync(
      name === 'claw-code' ? root : path.join(root, 'node_modules', name),
      path.join(cwd, 'node_modules', name),
    );
  }
  stage.env.PATH += `:${root}/node_modules/.bin`;
  await npm('test');
  await npm('exec', '--call', 'tsc');

  const { stdout: tarball } = await npm('pack', '--pack-destination', stage.dir);
  fs.rmSync(cwd, { recursive: true });
  await succeed('install', path.join(stage.dir, tarball), '--yes');
  stage.write('note.txt', 'one two three');
  expect((await succeed('run', 'word_count_words', '{"path": "note.txt"}')).stdout).toBe('3 words');
});
