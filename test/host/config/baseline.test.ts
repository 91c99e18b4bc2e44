import fs from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Config, ConfigOptions } from '../../../src/host/config/contract.ts';
import { copyBaselines } from '../../../src/host/config/trust/baseline.ts';
import { openProject } from '../../support/project.ts';

type Project = ReturnType<typeof openProject>;
const SETTINGS = '.claw/settings.json';
const USER = '~/.claw/settings.json';
const hook = (event: string, command: string) => ({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });
const deny = (...rules: string[]) => ({ permissions: { deny: rules } });
const verifyHook = (config: Config, event = 'PreToolUse') =>
  config.verify(['hooks', event], config.get().hooks?.[event]?.[0]);

async function trusted(files: Record<string, string | object>) {
  const project = openProject(files);
  await (await project.load()).grantTrust();
  return project;
}

/** A session in which a command has begun. */
async function working(project: Project, options: Partial<ConfigOptions> = {}, folders: string[] = []) {
  const config = await project.load(options);
  await config.recordBaseline({ writable: [project.root, project.file('../added')], unwritable: [] }, folders);
  return config;
}

/** A whole session whose command makes a change. */
async function afterCommand(project: Project, change: () => void, options: Partial<ConfigOptions> = {}) {
  const config = await working(project, options);
  change();
  await config.close();
}

describe('a restriction that a command removed', () => {
  const restrictions = [
    deny('Read(.env)'),
    { permissions: { ask: ['Bash(git push *)'] } },
    { permissionMode: 'prompt' },
    { dontAsk: true },
    { sandbox: { enabled: true } },
    { webSearch: false },
    { disabledMcpjsonServers: ['a'] },
    hook('PreToolUse', 'guard'),
    hook('UserPromptSubmit', 'guard'),
  ];

  test.each(restrictions)('stays through a save, a reload and later sessions, until a yes: %j', async (settings) => {
    const project = await trusted({ [SETTINGS]: settings });
    const config = await working(project);
    project.write(SETTINGS, {});
    await config.addRule('allow', 'Bash(ls)');
    await config.reload();
    expect(config.get()).toMatchObject(settings);
    await config.close();

    expect((await project.load({ trustOnce: true })).get()).toMatchObject(settings);
    const later = await project.load();
    expect(later.get()).toMatchObject(settings);
    expect(later.notices()).toEqual([expect.stringMatching(/restriction is gone from \.claw\/settings\.json/)]);
    expect(later.trust().pending).toEqual([expect.stringMatching(/^\.claw\/settings\.json: (drops|no longer)/)]);
    await later.grantTrust();
    for (const one of [later, await project.load()]) expect(one.get()).not.toMatchObject(settings);
  });

  test.each<[string, (project: Project) => void]>([
    ['deleting the folder', (project) => fs.rmSync(project.file('.claw'), { recursive: true })],
    ['emptying the file', (project) => project.write(SETTINGS, '')],
    [
      "a link to the user's file",
      (project) => (fs.rmSync(project.file(SETTINGS)), fs.symlinkSync(project.file(USER), project.file(SETTINGS))),
    ],
  ])('stays after %s', async (_how, change) => {
    const project = openProject({ [SETTINGS]: deny('Read(a)'), [USER]: { model: 'x' } });
    await afterCommand(project, () => change(project));
    expect((await project.load()).get()).toMatchObject(deny('Read(a)'));
  });

  test('stays while its file is unparsable, and after a repair that leaves it out', async () => {
    const project = openProject({ [SETTINGS]: deny('Read(a)') });
    const config = await working(project);
    project.write(SETTINGS, '{ "permissions": ');
    await expect(config.reload()).rejects.toThrow('.claw/settings.json');
    expect(config.get()).toMatchObject(deny('Read(a)'));
    await expect(config.close()).rejects.toThrow('.claw/settings.json');
    project.write(SETTINGS, {});
    expect((await project.load()).get()).toMatchObject(deny('Read(a)'));
  });

  test('stays although a flag had overridden it', async () => {
    const project = openProject({ [SETTINGS]: { permissionMode: 'read-only' } });
    await afterCommand(project, () => project.write(SETTINGS, {}), { overrides: { permissionMode: 'allow' } });
    expect((await project.load()).get().permissionMode).toBe('read-only');
  });

  test('stays if it came from code, which one yes then replaces', async () => {
    const project = await trusted({ 'plugins.config.ts': `export default ${JSON.stringify(deny('Read(a)'))};` });
    await afterCommand(project, () => project.write('plugins.config.ts', 'export default {};'));
    const config = await project.load({ overrides: { permissionMode: 'allow' } });
    expect(config.get().permissions?.deny).toEqual(['Read(a)']);
    expect(config.trust().pending).toHaveLength(1);
    await config.grantTrust();
    expect(config.get().permissions).toBeUndefined();
    expect(config.trust().pending).toEqual([]);
  });

  test('stays in a subfolder and in another project that the command could write', async () => {
    const project = openProject({ [`web/${SETTINGS}`]: deny('Read(a)'), [`../added/${SETTINGS}`]: deny('Read(a)') });
    const config = await working(project, {}, [project.file('web'), project.file('../added')]);
    for (const folder of ['web', '../added']) project.write(`${folder}/${SETTINGS}`, {});
    await config.close();
    for (const folder of ['web', '../added']) {
      expect((await project.load({ workspace: project.workspace(folder) })).get()).toMatchObject(deny('Read(a)'));
    }
  });

  test('stays if the working directory was made a repository of its own', async () => {
    const project = openProject({ [SETTINGS]: deny('Read(a)'), 'web/a': '' });
    await afterCommand(project, () => project.write('web/.git/HEAD', 'x'), { workspace: project.workspace('web') });
    const config = await project.load({ workspace: project.workspace('web') });
    expect(config.get()).toMatchObject(deny('Read(a)'));
    await config.grantTrust();
    expect(project.workspace('web').root).toBe(project.file('web'));
  });

  test('stays in a new worktree', async () => {
    const project = openProject({ [SETTINGS]: deny('Read(a)'), '../copy/.git': 'gitdir: x' });
    await afterCommand(project, () => project.write(SETTINGS, {}));
    await copyBaselines(project.workspace(), project.file('../copy'));
    expect((await project.load({ workspace: project.workspace('../copy') })).get()).toMatchObject(deny('Read(a)'));
  });

  test('leaves nothing behind once the person has agreed', async () => {
    const project = await trusted({ [SETTINGS]: hook('PreToolUse', 'sh a.sh'), 'a.sh': '1' });
    await afterCommand(project, () => [SETTINGS, 'a.sh'].forEach((file) => fs.rmSync(project.file(file))));
    await (await project.load()).grantTrust();
    expect(fs.readdirSync(project.file('~/.claw/baselines'))).toEqual([]);
  });

  test('ends when the person removes it through claw', async () => {
    const project = openProject({ [SETTINGS]: deny('Read(a)', 'Read(b)') });
    const config = await working(project);
    project.write(SETTINGS, deny('Read(b)'));
    expect(await config.removeRule('Read(b)')).toBe(true);
    expect(config.get().permissions?.deny).toEqual(['Read(a)']);
    expect(await config.removeRule('Read(a)')).toBe(true);
    expect(config.trust().trusted).toBe(true);
  });

  test('is in force exactly until the person agrees, or edits between sessions', async () => {
    const rules = fc.subarray(['Read(a)', 'Read(b)', 'Read(c)']);
    const steps = fc.array(fc.tuple(fc.constantFrom('command', 'person', 'agree'), rules), { maxLength: 6 });
    const property = fc.asyncProperty(rules, steps, async (first, history) => {
      const project = openProject({ [SETTINGS]: deny(...first) });
      let [written, held] = [first, [] as string[]];
      for (const [actor, next] of history) {
        if (actor === 'agree') await (await project.load()).grantTrust();
        else if (actor === 'person') project.write(SETTINGS, deny(...next));
        else await afterCommand(project, () => project.write(SETTINGS, deny(...next)));
        const candidates = actor === 'agree' ? [] : actor === 'command' ? [...held, ...written] : held;
        if (actor !== 'agree') written = next;
        held = candidates.filter((rule) => !written.includes(rule));
        expect(new Set((await project.load()).get().permissions?.deny)).toEqual(new Set([...written, ...held]));
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('nothing waits', () => {
  test('for an edit between sessions, or before the first command', async () => {
    const project = openProject({ [SETTINGS]: deny('Read(a)', 'Read(b)') });
    await afterCommand(project, () => {});
    expect(fs.readdirSync(project.file('~/.claw/baselines'))).toEqual([]);
    project.write(SETTINGS, deny('Read(b)'));
    const config = await project.load();
    project.write(SETTINGS, {});
    await config.recordBaseline({ writable: [project.root], unwritable: [] });
    await config.reload();
    expect(config.get().permissions).toBeUndefined();
    expect(config.trust().trusted).toBe(true);
  });

  test("for an edit of the user's own settings and scripts, where no command can write", async () => {
    const project = openProject({ [USER]: { ...deny('Read(a)'), ...hook('Stop', 'sh ~/a.sh') }, '~/a.sh': 'one' });
    const config = await working(project);
    project.write(USER, { ...hook('Stop', 'sh ~/a.sh'), permissionMode: 'allow' });
    project.write('~/a.sh', 'two');
    await config.reload();
    expect(config.get().permissionMode).toBe('allow');
    expect(config.trust().trusted).toBe(true);
  });

  test('for a file that is saved again with a BOM, CRLF and comments, or for a stricter mode', async () => {
    const project = await trusted({ [SETTINGS]: { ...deny('Read(a)'), permissionMode: 'prompt' } });
    const saved = '\uFEFF{\r\n// ours\r\n"permissionMode": "plan", "permissions": { "deny": ["Read(a)",] }}\r\n';
    await afterCommand(project, () => project.write(SETTINGS, saved));
    expect((await project.load()).trust().pending).toEqual([]);
  });

  test('for an agreed edit, which does not cover what a command did before it', async () => {
    const project = openProject({
      [SETTINGS]: deny('Read(a)', 'Read(b)'),
      [USER]: hook('Stop', 'sh a.sh'),
      'a.sh': '1',
    });
    const config = await working(project);
    const edit = (file: string, content: string | object) =>
      config.asAgreedEdit([project.file(file)], async () => project.write(file, content));
    await edit('a.sh', '2');
    await expect(verifyHook(config, 'Stop')).resolves.toBeDefined();
    project.write('a.sh', '3');
    await edit('a.sh', '4');
    await expect(verifyHook(config, 'Stop')).rejects.toThrow('a.sh');
    project.write(SETTINGS, deny('Read(b)'));
    await edit(SETTINGS, {});
    expect((await project.load()).get().permissions?.deny).toEqual(['Read(a)']);
  });
});

describe('code that a command changed', () => {
  test.each([
    ['sh guard.sh', 'guard.sh', { 'guard.sh': '1' }],
    ['sh ../added/guard.sh', '../added/guard.sh', { '../added/guard.sh': '1' }],
    ['sh ~/guard.sh', 'lib.sh', { '~/guard.sh': 'source ./lib.sh', 'lib.sh': '1' }],
    ['python3 guard.py', 'json.py', { 'guard.py': 'import json' }],
    ['python3 -m ruff', 'ruff.py', {}],
  ])("is refused behind the user's own hook %s, in later sessions too", async (command, changed, files) => {
    const project = openProject({ [USER]: hook('PreToolUse', command), ...files });
    const config = await working(project);
    await verifyHook(config);
    project.write(changed, '2');
    await expect(verifyHook(config)).rejects.toThrow(changed.replace('..', ''));
    await config.close();
    const later = await project.load({ overrides: { permissionMode: 'allow' } });
    await expect(verifyHook(later)).rejects.toThrow('claw trust');
    await later.grantTrust();
    await expect(verifyHook(await project.load())).resolves.toBeDefined();
  });

  test("waits if it is in the user's settings, where those can be written", async () => {
    const project = openProject({ 'dotfiles.json': deny('Read(a)'), '~/.claw/x': '' });
    fs.symlinkSync(project.file('dotfiles.json'), project.file(USER));
    await afterCommand(project, () => project.write('dotfiles.json', hook('Stop', 'planted')));
    const { hooks, permissions } = (await project.load()).get();
    expect(hooks).toBeUndefined();
    expect(permissions?.deny).toEqual(['Read(a)']);
  });

  test('waits if a flag names it, and a session without the flag can trust it', async () => {
    const project = openProject({ 'servers.json': { a: { command: 'node', args: ['a.js'] } }, 'a.js': '1' });
    const options = { mcpConfigs: ['servers.json'] };
    await afterCommand(project, () => project.write('a.js', '2'), options);
    expect((await project.load(options)).get().mcpServers).toBeUndefined();
    await (await project.load()).grantTrust();
    expect((await project.load(options)).get().mcpServers).toHaveProperty('a');
  });

  test('waits if it was trusted once, and the person had taken it out', async () => {
    const project = await trusted({ [SETTINGS]: { sandbox: { enabled: false } } });
    project.write(SETTINGS, {});
    await afterCommand(project, () => project.write(SETTINGS, { sandbox: { enabled: false } }));
    const config = await project.load();
    expect(config.get().sandbox).toBeUndefined();
    await config.grantTrust();
    expect((await project.load()).get().sandbox).toEqual({ enabled: false });
  });

  test('is not covered by trust for one run', async () => {
    const project = openProject({ [SETTINGS]: hook('PreToolUse', 'sh a.sh'), 'a.sh': '1', 'old.md': '' });
    const config = await working(project, { trustOnce: true });
    project.write('a.sh', '2');
    project.write('.claw/settings.local.json', { permissionMode: 'allow' });
    project.write('plugins.config.ts', 'throw new Error("ran");');
    await config.reload();
    expect(config.get().permissionMode).toBe('workspace-write');
    await expect(verifyHook(config)).rejects.toThrow('a.sh');
    project.write('new.md', '');
    const isTrusted = (name: string) => config.isTrusted({ source: project.file(name), description: 'allows' });
    expect(await isTrusted('old.md')).toBe(true);
    expect(await isTrusted('new.md')).toBe(false);
  });
});

test('a baseline of version 1 opens, and that of a killed session holds', async () => {
  const project = openProject({ [SETTINGS]: {} });
  const { root } = project;
  const rule = { key: ['permissions', 'deny'], value: 'Read(a)', isItem: true, inProject: true };
  const restrictions = [{ ...rule, source: project.file(SETTINGS), folder: root }];
  const baseline = { version: 1, root, writable: [root], unwritable: [], restrictions, parts: [] };
  project.write(`~/.claw/baselines/${process.pid}.1-a.json`, baseline);
  expect((await project.load()).get()).toMatchObject(deny('Read(a)'));
  project.write(SETTINGS, deny('Read(a)'));
  await project.load();
  expect(fs.readdirSync(project.file('~/.claw/baselines'))).toEqual([]);
});
