import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  below,
  greeter,
  hooksOf,
  MANIFEST,
  MARKETPLACE,
  promptRun,
  publish,
  writeFiles,
  type Files,
} from '../support/claude-plugins.ts';
import { startRegistry } from '../support/npm-registry.ts';
import { pluginSource, toolSource } from '../support/plugins.ts';
import { openStage, type Stage } from '../support/stage.ts';

const KIT = { name: 'kit', source: './plugins/kit', description: 'Greets people' };
const shop = (plugins: object[] = [KIT], files: Files = below('plugins/kit', greeter('kit'))): Files => ({
  [MARKETPLACE]: { name: 'shop', owner: { name: 'team' }, plugins },
  ...files,
});

const plugins = (stage: Stage, line: string) => stage.claw(['plugins', ...line.split(' ')]);
async function succeed(stage: Stage, line: string) {
  const { exitCode, stdout, stderr } = await plugins(stage, line);
  expect(exitCode, stderr).toBe(0);
  return String(stdout) + String(stderr);
}
async function fail(stage: Stage, line: string) {
  const { exitCode, stderr } = await plugins(stage, line);
  expect(exitCode).not.toBe(0);
  return stderr;
}
const listed = async (stage: Stage) => JSON.parse((await plugins(stage, 'list --json')).stdout);
const stored = (stage: Stage) => fs.readdirSync(`${stage.home}/.claw/plugins`).filter((name) => name !== 'data');

async function openShop(...contents: Parameters<typeof shop>) {
  const stage = await openStage();
  const commit = publish(stage, 'team/shop', shop(...contents));
  await succeed(stage, 'marketplace add team/shop');
  return { stage, commit };
}

test('a plugin is found, installed, switched, updated and removed', async () => {
  const { stage, commit } = await openShop();
  expect(await succeed(stage, 'marketplace list')).toMatch(/shop +1 +https:\/\/github.com\/team\/shop.git/);
  expect(await succeed(stage, 'search GREETS')).toContain('kit@shop  Greets people');
  expect(await succeed(stage, 'search greets nobody')).toContain('No plugin matches');

  expect(await fail(stage, 'install kit@shop')).toContain('Pass --yes');
  expect(stored(stage)).toEqual([]);
  await succeed(stage, 'install kit@shop --yes');
  expect(await listed(stage)).toMatchObject([
    { source: 'kit@shop', state: 'enabled', version: '1.0.0', integrity: commit },
  ]);
  expect(await succeed(stage, 'list')).toMatch(/kit +1.0.0 +enabled +user +unconfined +kit@shop/);
  expect((await promptRun(stage)).sent).toContain('Hello from kit');

  expect((await stage.claw(['doctor'])).stdout).toContain('kit, a Claude Code plugin, is loaded');

  await succeed(stage, 'disable kit');
  expect((await promptRun(stage)).sent).not.toContain('Hello from kit');
  await succeed(stage, 'enable kit');

  expect(await succeed(stage, 'update')).toContain('is up to date');
  publish(stage, 'team/shop', below('plugins/kit', greeter('kit', 'Newer words', { version: '2.0.0' })));
  await succeed(stage, 'marketplace update');
  expect(await fail(stage, 'update kit')).toContain('Pass --yes');
  expect((await promptRun(stage)).sent).toContain('Hello from kit');
  expect(await succeed(stage, 'update kit --yes')).toContain('from 1.0.0 to 2.0.0');
  expect(stored(stage)).toHaveLength(1);

  await succeed(stage, 'marketplace remove shop');
  expect(fs.readdirSync(`${stage.home}/.claw/marketplaces`)).toEqual([]);
  expect((await promptRun(stage)).sent).toContain('Newer words');
  await succeed(stage, 'remove kit');
  expect(stored(stage)).toEqual([]);
  expect(await promptRun(stage)).toMatchObject({ stderr: '', sent: expect.not.stringContaining('Newer words') });
});

test('the question says what runs outside the sandbox, and cannot be made to hide it', async () => {
  const stage = await openStage();
  writeFiles(stage, '../kit', {
    [MANIFEST]: { name: 'kit', description: 'Kind\u001b[8m', outputStyles: './styles' },
    'hooks/hooks.json': { hooks: { ...hooksOf('Stop', 'echo \u001b[2Kbye').hooks, TaskCompleted: [{ hooks: [] }] } },
    '.mcp.json': { db: { command: 'db-server', args: ['--all'] } },
    '.lsp.json': { x: { command: 'x-ls', extensionToLanguage: { '.x': 'x' } } },
    'commands/state.md': '---\nallowed-tools: Bash(git *)\n---\nNow: !`git status`\n',
    'skills/guard/SKILL.md':
      '---\ndescription: d\nHo_oks:\n  Stop:\n    - hooks:\n        - command: ./check.sh\n---\nGo.\n',
  });
  const question = await fail(stage, 'install ../kit');
  const [before, unconfined] = question.split('OUTSIDE THE SANDBOX');
  for (const part of ['echo \\u{1b}[2Kbye', 'db-server --all', './check.sh']) expect(unconfined).toContain(part);
  expect(before).toMatch(/In the sandbox, it:\n.*x-ls\n.*! commands of commands\/state.md/);
  expect(before).toMatch(/without a question:\n.*Bash\(git \*\)/);
  expect(before).toContain('claw leaves out: TaskCompleted hooks, output styles');
  expect(question).not.toContain('\u001b');
});

describe('sources', () => {
  test('github, url and git-subdir give the commit that the entry names', async () => {
    const stage = await openStage();
    const sha = publish(stage, 'team/tools', {
      ...greeter('top', 'Top pinned'),
      ...below('sub', greeter('sub', 'Sub pinned')),
    });
    publish(stage, 'team/tools', { ...greeter('top', 'Top moved'), ...below('sub', greeter('sub', 'Sub moved')) });
    publish(stage, 'team/other', greeter('other'));
    const entries = [
      { name: 'top', source: { source: 'url', url: 'https://github.com/team/tools.git', sha } },
      {
        name: 'sub',
        source: { source: 'git-subdir', url: 'team/tools', path: 'sub', ref: 'main', sha: sha.slice(0, 10) },
      },
      { name: 'other', source: { source: 'github', repo: 'team/other' } },
    ];
    await succeed(stage, `marketplace add ${writeFiles(stage, '../shop', shop(entries))}`);
    for (const { name } of entries) await succeed(stage, `install ${name}@shop --yes`);
    const { sent } = await promptRun(stage);
    for (const words of ['Top pinned', 'Sub pinned', 'Hello from other']) expect(sent).toContain(words);
  });

  test('npm gives a package with its dependencies, at their pinned versions, and runs no script', async () => {
    const { stage } = await openShop([{ name: 'kit', source: { source: 'npm', package: 'kit-plugin' } }]);
    const registry = await startRegistry();
    Object.assign(stage.env, registry.env);
    const scripts = { postinstall: `touch ${stage.home}/ran` };
    registry.publish({ name: 'words', version: '1.0.0', scripts }, "export default 'Pinned words';");
    registry.publish(
      { name: 'kit-plugin', version: '1.0.0', scripts, dependencies: { words: '*' } },
      "import words from 'words'; console.log(words);",
      { 'hooks/hooks.json': JSON.stringify(hooksOf('SessionStart', 'node ${CLAUDE_PLUGIN_ROOT}/index.js')) },
    );
    await succeed(stage, 'install kit@shop --yes');
    registry.publish({ name: 'words', version: '2.0.0' }, "export default 'Later words';");
    fs.rmSync(`${stage.home}/.claw/plugins`, { recursive: true });
    await succeed(stage, 'install --yes');
    expect((await promptRun(stage)).sent).toContain('Pinned words');
    expect(stage.exists('../home/ran')).toBe(false);
  });

  test("a plugin's locked packages are installed with it, and its .npmrc has no say", async () => {
    const stage = await openStage();
    const registry = await startRegistry();
    Object.assign(stage.env, registry.env);
    registry.publish(
      { name: 'words', version: '1.0.0', scripts: { install: `touch ${stage.home}/ran` } },
      "export default 'Locked words';",
    );
    const dependencies = { words: '1.0.0' };
    writeFiles(stage, '../kit', {
      [MANIFEST]: { name: 'kit', ...hooksOf('SessionStart', 'node ${CLAUDE_PLUGIN_ROOT}/main.mjs') },
      'main.mjs': "import words from 'words'; console.log(words);",
      'package.json': { dependencies },
      'package-lock.json': {
        lockfileVersion: 3,
        packages: { '': { dependencies }, 'node_modules/words': { version: '1.0.0' } },
      },
      '.npmrc': 'dry-run=true',
    });
    await succeed(stage, 'install ../kit --yes');
    expect((await promptRun(stage)).sent).toContain('Locked words');
    expect(stage.exists('../home/ran')).toBe(false);
  });

  test('an entry may be the whole manifest, and choose among shared skills', async () => {
    const entry = {
      name: 'kit',
      source: './',
      strict: false,
      skills: ['./skills/a'],
      ...hooksOf('SessionStart', 'echo Declared'),
    };
    const { stage } = await openShop([entry], { 'skills/a/SKILL.md': 'A', 'skills/b/SKILL.md': 'B' });
    await succeed(stage, 'install kit@shop --yes');
    expect(await listed(stage)).toMatchObject([{ skills: ['a'] }]);
    expect((await promptRun(stage)).sent).toContain('Declared');
  });

  test('a git URL or a folder may hold either kind of plugin', async () => {
    const stage = await openStage();
    publish(stage, 'team/kit', { ...greeter('kit'), 'package.json': { name: 'for-another-agent' } });
    publish(stage, 'team/shop', shop());
    const own = {
      'package.json': { name: 'own', version: '1.0.0', type: 'module' },
      'index.js': pluginSource('own', [toolSource('ping', '')]),
    };
    publish(stage, 'team/own', own);
    await succeed(stage, 'install https://github.com/team/kit.git --yes');
    await succeed(stage, `install git+file://${stage.dir}/github/team/own.git --yes`);
    expect(await fail(stage, 'install team/shop')).toContain('Run "claw plugins marketplace add team/shop"');
    expect(await listed(stage)).toMatchObject([
      { format: 'claw', name: 'own' },
      { format: 'claude-code', source: 'kit@direct' },
    ]);
    publish(stage, 'team/kit', greeter('kit', 'Newer words'));
    await succeed(stage, 'update kit --yes');
    expect((await promptRun(stage)).sent).toContain('Newer words');
  });

  test('a marketplace.json on the web lists plugins that lie elsewhere', async () => {
    const stage = await openStage();
    publish(stage, 'team/far', greeter('far'));
    const file = shop([KIT, { name: 'far', source: { source: 'github', repo: 'team/far' } }])[MARKETPLACE];
    const server = http.createServer(({ url }, response) =>
      url === '/moved'
        ? response.end(`\uFEFF${JSON.stringify(file)}`)
        : response.writeHead(302, { location: '/moved' }).end(),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    await succeed(stage, `marketplace add http://127.0.0.1:${server.address().port}/marketplace.json`);
    await succeed(stage, 'install far@shop --yes');
    expect(await fail(stage, 'install kit@shop --yes')).toContain("lies in the marketplace's own repository");
  });

  test('nothing leads outside the marketplace, and a bad entry costs only itself', async () => {
    const stage = await openStage();
    const outside = writeFiles(stage, '../outside', greeter('outside'));
    const bad = {
      up: ['../outside', 'leads outside'],
      absolute: [outside, 'leads outside'],
      linked: ['./linked', 'leads outside'],
      local: [{ source: 'url', url: `file://${outside}` }, 'expected owner/repo'],
      option: [{ source: 'github', repo: 'team/x', ref: '--upload-pack=id' }, 'expected the name of a branch'],
      folder: [{ source: 'npm', package: outside }, 'expected the name of an npm package'],
      command: [{ source: 'command', command: 'id' }, 'claw installs from'],
    };
    const entries = Object.entries(bad).map(([name, [source]]) => ({ name, source }));
    const root = writeFiles(stage, '../shop', { ...shop([KIT, { name: '../x' }, ...entries]), 'shared.md': 'Shared' });
    fs.symlinkSync(outside, `${root}/linked`);
    fs.symlinkSync(`${outside}/greet.sh`, `${root}/plugins/kit/secret`);
    fs.symlinkSync('../../shared.md', `${root}/plugins/kit/shared.md`);
    fs.symlinkSync('..', `${root}/plugins/kit/loop`);
    expect(await succeed(stage, `marketplace add ${root}`)).toContain(
      'Entry 2 of the marketplace shop has no valid name',
    );
    for (const [name, [, cause]] of Object.entries(bad))
      expect(await fail(stage, `install ${name}@shop --yes`)).toContain(cause);
    expect(await succeed(stage, 'install kit@shop --yes')).toContain('The link secret');
    const [{ root: installed }] = await listed(stage);
    expect(fs.readdirSync(installed).toSorted()).toEqual(['.claude-plugin', 'greet.sh', 'hooks', 'shared.md']);
    expect(fs.readFileSync(`${installed}/shared.md`, 'utf8')).toBe('Shared');
  });
});

describe('a team', () => {
  test('gets the pinned commit after trust, and no other content', async () => {
    const stage = await openStage();
    const first = publish(stage, 'team/shop', shop());
    await succeed(stage, 'marketplace add team/shop --project');
    await succeed(stage, 'install kit@shop --project --yes');
    const second = publish(stage, 'team/shop', below('plugins/kit', greeter('kit', 'Newer words')));
    fs.rmSync(`${stage.home}/.claw`, { recursive: true });

    expect(await fail(stage, 'install --yes')).toContain('not trusted');
    await stage.claw(['trust', '--yes']);
    expect((await promptRun(stage)).stderr).toContain('version 1.0.0 is not installed. Run "claw plugins install"');
    const lock = stage.read('.claw/plugins.lock.json');
    stage.write('.claw/plugins.lock.json', lock.replaceAll(first, second));
    expect(await fail(stage, 'install --yes')).toContain('is not what plugins.lock.json pins');
    stage.write('.claw/plugins.lock.json', lock);
    await succeed(stage, 'install --yes');
    expect(await promptRun(stage)).toMatchObject({ stderr: '', sent: expect.stringContaining('Hello from kit') });

    for (const changed of [lock.replace(/"digest": "\w/, '"digest": "00'), '{}', '{ "version": 1, "plugins": {} }']) {
      stage.write('.claw/plugins.lock.json', changed);
      expect(await promptRun(stage)).toMatchObject({
        stderr: expect.stringContaining('no longer pins the installed version'),
        sent: expect.stringContaining('Hello from kit'),
      });
    }
    stage.write('.claw/plugins.lock.json', lock);

    await succeed(stage, 'disable kit');
    expect(JSON.parse(stage.read('.claw/settings.local.json'))).toEqual({ enabledPlugins: { 'kit@shop': false } });
    await succeed(stage, 'remove kit');
    expect(await listed(stage)).toEqual([]);
    expect(stage.exists('.claw/plugins.lock.json')).toBe(false);
  });

  test('installs what its Claude Code settings name', async () => {
    const stage = await openStage();
    writeFiles(stage, 'tools', shop());
    stage.write('.claude/settings.json', {
      extraKnownMarketplaces: { ours: { source: { source: 'directory', path: './tools' } } },
      enabledPlugins: { 'kit@ours': true },
    });
    expect(await fail(stage, 'search')).toContain('There are no marketplaces');
    await stage.claw(['trust', '--yes']);
    await succeed(stage, 'install --yes');
    expect((await promptRun(stage)).sent).toContain('Hello from kit');
    expect(stage.read('.claw/plugins.lock.json')).not.toContain(stage.dir);
    expect(await fail(stage, 'remove kit')).toContain('which claw does not edit');
  });
});

test("Claude Code's own marketplaces and plugins are used, and its files are left alone", async () => {
  const stage = await openStage();
  publish(stage, 'team/shop', shop());
  const installPath = writeFiles(stage, '../home/.claude/plugins/cache/shop/old/1', greeter('old'));
  const files = {
    'settings.json': { enabledPlugins: { 'old@shop': true } },
    'plugins/installed_plugins.json': { version: 1, plugins: { 'old@shop': { installPath } } },
    'plugins/known_marketplaces.json': { shop: { source: { source: 'github', repo: 'team/shop' } } },
  };
  writeFiles(stage, '../home/.claude', files);
  await succeed(stage, 'install kit@shop --yes');
  expect(await succeed(stage, 'inspect old')).toContain('old@shop, from Claude Code');
  await succeed(stage, 'disable old');
  expect(await fail(stage, 'remove old')).toContain('is installed in Claude Code');
  expect(await fail(stage, 'marketplace remove shop')).toContain('which claw does not edit');
  expect(await listed(stage)).toMatchObject([
    { name: 'old', state: 'disabled' },
    { name: 'kit', state: 'enabled' },
  ]);
  for (const [name, content] of Object.entries(files))
    expect(JSON.parse(stage.read(`../home/.claude/${name}`))).toEqual(content);
});

test('a linked folder is used where it is, and replaces the installed plugin of its name', async () => {
  const { stage } = await openShop();
  await succeed(stage, 'install kit@shop --yes');
  writeFiles(stage, '../kit', greeter('kit', 'First draft'));
  expect(await succeed(stage, 'link ../kit --yes')).toContain('It takes the place of kit@shop');
  writeFiles(stage, '../kit', greeter('kit', 'Second draft'));
  expect((await promptRun(stage)).sent).toContain('Second draft');
  await succeed(stage, 'disable kit');
  expect((await promptRun(stage)).sent).not.toContain('Second draft');
  expect((await promptRun(stage, ['--plugin-dir', '../kit'])).sent).toContain('Second draft');
  await succeed(stage, 'remove kit');
  expect(await listed(stage)).toEqual([]);
  expect(stage.exists('../kit/greet.sh')).toBe(true);
});

test('a slip gets the next step', async () => {
  const { stage } = await openShop();
  Object.assign(stage.env, (await startRegistry()).env);
  publish(stage, 'team/twin', shop());
  publish(stage, 'team/plain', { 'README.md': '' });
  const slips = {
    'install kitt@shop': 'Did you mean kit?',
    'install kit@shopp': 'There is no marketplace shopp. Did you mean shop?',
    'install kit': 'Write kit@shop for the plugin in the marketplace',
    'marketplace ad x': 'Did you mean "claw plugins marketplace add"?',
    'marketplace add team/twin': 'another marketplace is named shop',
    'marketplace add team/plain': 'it has no .claude-plugin/marketplace.json',
    'marketplace add team/none': 'team/none was not added',
    'marketplace add ./none': 'it is no folder or file here',
  };
  for (const [line, advice] of Object.entries(slips)) expect(await fail(stage, line)).toContain(advice);
  expect(fs.readdirSync(`${stage.home}/.claw/marketplaces`)).toHaveLength(1);
  expect(await succeed(stage, 'marketplace --help')).toContain('plugins marketplace add');
});

test('a marketplace and a plugin may be in SHA-256 repositories', async () => {
  const stage = await openStage();
  const sha256 = { ...stage, env: { ...stage.env, GIT_DEFAULT_HASH: 'sha256' } };
  const sha = publish(sha256, 'team/kit', greeter('kit'));
  publish(sha256, 'team/shop', shop([{ name: 'kit', source: { source: 'github', repo: 'team/kit', sha } }], {}));
  await succeed(stage, 'marketplace add team/shop');
  await succeed(stage, 'install kit@shop --yes');
  expect(sha).toHaveLength(64);
  expect(await listed(stage)).toMatchObject([{ integrity: sha }]);
  expect((await promptRun(stage)).sent).toContain('Hello from kit');
});
