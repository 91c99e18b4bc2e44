import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createCheckpoints } from '../../../../src/host/session/checkpoints/index.ts';
import { scratchDir } from '../../../support/stage.ts';

const BASH = { name: 'bash', requiredPermission: 'danger-full-access', access: { command: 'command' } };
const WRITE = { name: 'write_file', requiredPermission: 'workspace-write', access: { writes: ['path'] } };
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

/** `filler` makes the workspace large enough that not every command gets a scan of its own. */
function openProject(files = {}, filler = 0) {
  const home = scratchDir();
  const root = path.join(home, 'project');
  const stateDir = path.join(home, '.claw');
  const workspace = { cwd: root, root, home, stateDir, projectStateDir: path.join(stateDir, 'projects/p'), env: {} };
  const put = (name, text) => {
    fs.mkdirSync(path.dirname(path.resolve(root, name)), { recursive: true });
    fs.writeFileSync(path.resolve(root, name), text);
  };
  fs.mkdirSync(root);
  for (const [name, text] of Object.entries(files)) put(name, text);
  for (let index = 0; index < filler; index++) put(`filler/${index}`, '');
  const warnings = [];
  const boundary = { writable: [root], hiddenPaths: [] };
  const open = () =>
    createCheckpoints({
      workspace,
      boundary: () => boundary,
      conversationId: () => 'c',
      notify: (_, text) => warnings.push(text),
    });
  let checkpoints = open();
  onTestFinished(() => checkpoints.close());

  const bash =
    (command, more = {}) =>
    () =>
      checkpoints.track(BASH, { command, ...more }, () => execa('bash', ['-c', command], { cwd: root, reject: false }));
  return {
    workspace,
    boundary,
    warnings,
    put,
    bash,
    write: (name, text) => () => checkpoints.track(WRITE, { path: name }, async () => put(name, text)),
    /** File times are only so exact, and no person is this quick. */
    byHand: (change) => async () => {
      await sleep(30);
      change();
      await sleep(30 + filler / 10);
    },
    read: (name) => fs.readFileSync(path.resolve(root, name), 'utf8'),
    async prompt(...actions) {
      // By their times, files made in the last clock tick could be the first command's.
      await sleep(30);
      checkpoints.promptStarted(randomUUID(), 'a prompt');
      for (const action of actions) await action();
      await checkpoints.promptEnded();
    },
    async restart() {
      await checkpoints.close();
      checkpoints = open();
    },
    plan: (steps = 1) => checkpoints.api.planUndo(steps),
    async undo(steps = 1) {
      const plan = await checkpoints.api.planUndo(steps);
      await plan?.apply();
      return plan;
    },
    tree: (folder = root) => treeOf(folder),
  };
}

function treeOf(folder) {
  const entries = fs
    .readdirSync(folder)
    .filter((name) => name !== 'filler')
    .map((name) => {
      const file = path.join(folder, name);
      const stats = fs.lstatSync(file);
      if (stats.isSymbolicLink()) return [name, `-> ${fs.readlinkSync(file)}`];
      return [name, [stats.mode.toString(8), stats.isDirectory() ? treeOf(file) : fs.readFileSync(file, 'latin1')]];
    });
  return Object.fromEntries(entries);
}

describe.each([0, 400])('with %i other files', (filler) => {
  test('any mix of commands and writes is taken back, and so is the undo', async () => {
    const name = fc.constantFrom('a', 'b', 'd', 'd/a', 'd/e', 'd/e/f', '새 글');
    const command = fc
      .tuple(fc.nat(7), name, name)
      .map(
        ([kind, x, y]) =>
          [
            `echo $RANDOM >> "${x}"`,
            `rm -rf "${x}"`,
            `mv "${x}" "${y}"`,
            `mkdir -p "${x}"`,
            `chmod 750 "${x}"`,
            `ln -s "${y}" "${x}"`,
            `cp -r "${x}" "${y}"`,
            `printf '\\0\\377' > "${x}"`,
          ][kind],
      );
    const action = fc.oneof({ weight: 4, arbitrary: fc.array(command, { minLength: 1, maxLength: 3 }) }, name);
    const project = openProject({ a: 'one\n', 'd/a': 'two\r\n', 'd/e/f': '' }, filler);
    const property = fc.asyncProperty(fc.array(action, { minLength: 1, maxLength: 4 }), async (actions) => {
      const before = project.tree();
      const run = (it) =>
        Array.isArray(it)
          ? project.bash(it.join(';'))
          : () =>
              project
                .write(it, 'written')()
                .catch(() => {});
      await project.prompt(project.write('count', randomUUID()), ...actions.map(run));
      const after = project.tree();
      expect(await project.undo()).toMatchObject({ conflicts: [], uncaptured: [] });
      expect(project.tree()).toEqual(before);
      await project.undo();
      expect(project.tree()).toEqual(after);
      await project.undo();
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
    expect(project.warnings).toEqual([]);
  });

  test("a person's changes during the turn stay", async () => {
    const project = openProject({ ours: 'old', theirs: 'old', both: 'old\n', 'sub/gone': '' }, filler);
    const { put, workspace } = project;
    await project.prompt(
      project.bash('echo new > ours'),
      project.byHand(() => [
        put('theirs', 'mine'),
        put('both', 'mine\n'),
        put('note', ''),
        fs.rmSync(`${workspace.root}/sub/gone`),
      ]),
      project.bash('echo more >> both'),
      project.byHand(() => put('late', '')),
    );
    expect((await project.undo()).paths).toEqual(['both', 'ours']);
    expect(['ours', 'theirs', 'both'].map(project.read)).toEqual(['old', 'mine', 'mine\n']);
  });

  test('what is not captured is moved back with its folder, and forth again', async () => {
    const files = { 'app/a': '', 'app/.env': 'key', 'app/node_modules/x/y': '', 'app/.git/HEAD': '', '.env': 'top' };
    const project = openProject({ '.gitignore': '.env\n', ...files }, filler);
    const before = project.tree();
    await sleep(30);
    await project.prompt(project.bash('mv app web; mv .env saved'), project.bash('mkdir all; mv web all'));
    const after = project.tree();
    expect(await project.undo()).toMatchObject({ conflicts: [], uncaptured: [] });
    expect(project.tree()).toEqual(before);
    await project.undo();
    expect(project.tree()).toEqual(after);

    project.put('.env', 'mine');
    expect((await project.undo()).uncaptured).toEqual(['.env (moved to saved)']);
    expect(['.env', 'saved'].map(project.read)).toEqual(['mine', 'top']);
  });

  test('a change to .gitignore does not make old files look new', async () => {
    const project = openProject({ '.gitignore': '.env\ndata/\n', '.env': 'secret', 'data/a': 'x' }, filler);
    const before = project.tree();
    await project.prompt(project.bash('rm .gitignore'), project.bash('true'));
    await project.undo();
    expect(project.tree()).toEqual(before);
  });
});

test('a later edit elsewhere in the file stays, and one on the same lines is a conflict', async () => {
  const project = openProject({ far: numbers(20), near: numbers(20) });
  await project.prompt(project.bash('sed -i 2s/2/two/ far near; echo > made'));
  project.put('far', `${project.read('far')}mine\n`);
  project.put('near', project.read('near').replace('two', 'mine'));
  project.put('made', 'mine');
  expect((await project.undo()).conflicts).toEqual(['made', 'near']);
  expect([project.read('far'), project.read('made')]).toEqual([`${numbers(20)}mine\n`, 'mine']);
});

test("a person's edit that a repeated command overwrote is a conflict", async () => {
  const project = openProject({ a: 'old' });
  const regenerate = project.bash('printf made > a');
  await project.prompt(
    regenerate,
    project.byHand(() => project.put('a', 'mine')),
    regenerate,
  );
  expect((await project.plan()).conflicts).toEqual(['a']);
});

test('file tools are covered in ignored folders and outside the project, and commands there are reported', async () => {
  const project = openProject({
    '.gitignore': 'out/\n.env\n',
    '.env': 'old',
    'out/a': 'old',
    'out/deep/b': 'old',
    'out/deep/c': 'old',
    '../x': 'old',
  });
  await sleep(30);
  await project.prompt(
    project.write('out/a', 'new'),
    project.write('../x', 'new'),
    project.bash('echo > out/deep/b; mv out/deep/c c.txt; rm .env; truncate -s 20M big'),
  );
  const { uncaptured } = await project.undo();
  expect(['out/a', '../x', 'c.txt'].map(project.read)).toEqual(['old', 'old', 'old']);
  expect(uncaptured.toSorted()).toEqual([
    '.env (ignored)',
    'big (over 16 MB)',
    'c.txt (moved here from a place that is not captured)',
    'out (ignored)',
  ]);
});

test('an undo does not pass over a prompt of which nothing was captured', async () => {
  const project = openProject({ '.gitignore': 'log\n', a: 'old' });
  await project.prompt(project.write('a', 'new'));
  await project.prompt(project.bash('echo > log'));
  expect(await project.plan()).toMatchObject({ paths: [], uncaptured: ['log (ignored)'] });
  expect((await project.plan(2)).paths).toEqual(['a']);
});

test('a background job is reported', async () => {
  const project = openProject();
  await project.prompt(project.bash('true', { run_in_background: true }));
  expect((await project.plan()).uncaptured).toEqual(['. (whatever a background job has changed)']);
});

test('a denied file is never copied', async () => {
  const project = openProject({ '.env': 'top secret', 'keys/id': 'top secret', a: 'old' });
  const { root, stateDir } = project.workspace;
  project.boundary.hiddenPaths.push(`${root}/**/.env`, `${root}/keys`);
  await project.prompt(project.bash('printf new > a; rm .env'));
  expect(await project.plan()).toMatchObject({ paths: ['a'], uncaptured: ['.env (denied by a rule)'] });
  expect(JSON.stringify(project.tree(stateDir))).not.toContain('top secret');
});

test("changes to a repository's history, to an added folder and deep in an ignored one are reported", async () => {
  const project = openProject({
    '.gitignore': 'out/\n',
    'out/deep/gone': '',
    'lost/.git/HEAD': '',
    'idle/.git/HEAD': '',
    'linked/.git': 'gitdir: ../../main/.git/worktrees/linked\n',
    '../main/.git/worktrees/linked/logs/HEAD': '',
    '../added/a': '',
  });
  project.boundary.writable.push(`${project.workspace.home}/added`);
  await sleep(30);
  const moveHead = 'echo >> ../main/.git/worktrees/linked/logs/HEAD';
  await project.prompt(project.bash(`rm -r lost/.git out/deep/gone ../added/a; touch idle/.git/index; ${moveHead}`));
  expect((await project.plan()).uncaptured.toSorted()).toEqual([
    'linked/.git (commits and branches stay as they are)',
    'lost/.git (commits and branches stay as they are)',
    'out (ignored)',
    '~/added (outside the project)',
  ]);
});

test('changes in read-only folders are taken back', async () => {
  const project = openProject({ 'src/deep/a': 'old' });
  const before = project.tree();
  await project.prompt(project.bash('echo > src/deep/a; mkdir -p cache/x; echo > cache/x/y; chmod -R a-w src cache'));
  await project.undo();
  expect(project.tree()).toEqual(before);
});

test('nothing is written through a link that took the place of a folder', async () => {
  const project = openProject({ 'd/a': 'old', '../elsewhere/keep': '' });
  await project.prompt(project.bash('rm d/a'));
  fs.rmdirSync(`${project.workspace.root}/d`);
  fs.symlinkSync('../elsewhere', `${project.workspace.root}/d`);
  expect((await project.undo()).conflicts).toEqual(['d/a']);
  expect(Object.keys(project.tree(`${project.workspace.home}/elsewhere`))).toEqual(['keep']);
});

test('a later session sees what changed in between, and goes back several steps', async () => {
  const project = openProject({ a: '1', b: '1' });
  await project.prompt(project.bash('printf 2 > a'));
  await project.restart();
  project.put('b', '2');
  await project.prompt(project.bash('printf 3 | tee a > b'));
  await project.prompt(project.bash('true'));
  await project.undo(2);
  expect(['a', 'b'].map(project.read)).toEqual(['1', '2']);
});

test('a file that changes while the question is open is left alone', async () => {
  const project = openProject({ a: 'old' });
  await project.prompt(project.write('a', 'new'));
  const plan = await project.plan();
  project.put('a', 'mine');
  await expect(plan.apply()).rejects.toThrow('has just changed');
  expect(project.read('a')).toBe('mine');
});

test("the sandbox's placeholders are no change", async () => {
  const project = openProject();
  await project.prompt(project.bash('mkdir -m 1700 .claw'));
  expect(await project.plan()).toBeUndefined();
});

test('a prompt that changes nothing stores nothing, and old steps make room', async () => {
  const project = openProject();
  await project.prompt();
  expect(fs.existsSync(project.workspace.stateDir)).toBe(false);
  for (let index = 0; index < 205; index++) await project.prompt(project.write('a', `${index}`));
  expect(fs.readdirSync(`${project.workspace.stateDir}/checkpoints/p/steps`)).toHaveLength(200);
});

test('a step in the first stored format can be undone', async () => {
  const project = openProject({ a: 'new\n' });
  const step = `${project.workspace.stateDir}/checkpoints/p/steps/1-fixture`;
  fs.cpSync(path.join(import.meta.dirname, 'fixtures/step-v1'), step, { recursive: true });
  project.put(`${step}/records-v1`, project.read(`${step}/records-v1`).replaceAll('/project', project.workspace.root));
  await project.undo();
  expect(project.read('a')).toBe('old\n');
});

test('a damaged mirror gives no wrong bytes', async () => {
  const project = openProject({ a: 'old' });
  await sleep(50);
  await project.prompt(project.bash('true'));
  await project.restart();
  project.put(`${project.workspace.stateDir}/checkpoints/p/mirrors/spare/data-v1`, 'bad');
  await project.prompt(project.bash('printf new > a'));
  expect(await project.plan()).toMatchObject({ paths: [], uncaptured: ['a (its copy is damaged)'] });
});

test('tools still run when no checkpoint can be saved', async () => {
  const project = openProject({ '../.claw/checkpoints': 'a file in the way' });
  await project.prompt(project.write('a', 'x'), project.bash('printf y > b'));
  expect([project.read('a'), project.read('b'), project.warnings]).toEqual([
    'x',
    'y',
    [expect.stringContaining('Undo may miss')],
  ]);
});
