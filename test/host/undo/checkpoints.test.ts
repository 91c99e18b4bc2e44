import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LARGE, numbers, openProject } from './project.ts';

describe.each([0, LARGE])('with %i other files', (filler) => {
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

  test('a change to .gitignore does not make old files look new', async () => {
    const project = openProject({ '.gitignore': '.env\ndist/\n', '.env': 'secret', 'dist/a': 'x' }, filler);
    const before = project.tree();
    await project.prompt(project.bash('rm .gitignore'), project.bash('build'));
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
  expect(project.read('far')).toBe(`${numbers(20)}mine\n`);
  expect(project.read('made')).toBe('mine');
});

test('a denied file is never copied', async () => {
  const project = openProject({ '.env': 'top secret', 'keys/id': 'top secret', a: 'old' });
  const { root, stateDir } = project.workspace;
  project.boundary.hiddenPaths.push(`${root}/**/.env`, `${root}/keys`);
  await project.prompt(project.bash('printf new > a; rm .env'));
  expect(await project.plan()).toMatchObject({ paths: ['a'], uncaptured: ['.env (denied by a rule)'] });
  expect(JSON.stringify(project.tree(stateDir))).not.toContain('top secret');
});

test('a file that is denied after it was copied gets into no step', async () => {
  const project = openProject({ plans: 'top secret' });
  await sleep(50);
  await project.prompt(project.bash('build'));
  project.boundary.hiddenPaths = [`${project.workspace.root}/plans`];
  await project.prompt(project.bash('rm plans'));
  expect(await project.plan()).toMatchObject({ paths: [], uncaptured: ['plans (denied by a rule)'] });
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
  await expect(plan.takeBack()).rejects.toThrow('has just changed');
  expect(project.read('a')).toBe('mine');
});

test('a prompt that changes nothing stores nothing, and old steps make room', async () => {
  const project = openProject();
  await project.prompt();
  expect(fs.existsSync(project.workspace.stateDir)).toBe(false);
  for (let index = 0; index < 205; index++) await project.prompt(project.write('a', `${index}`));
  expect(fs.readdirSync(`${project.workspace.stateDir}/checkpoints/p/steps`)).toHaveLength(200);
});

test('a damaged mirror gives no wrong bytes', async () => {
  const project = openProject({ a: 'old' });
  await sleep(50);
  await project.prompt(project.bash('build'));
  await project.restart();
  project.put(`${project.workspace.stateDir}/checkpoints/p/mirrors/spare/data-v2`, 'bad');
  await project.prompt(project.bash('printf new > a'));
  expect(await project.plan()).toMatchObject({ paths: [], uncaptured: ['a (its copy is damaged)'] });
});

test('tools still run when no checkpoint can be saved', async () => {
  const project = openProject({ '../.claw/checkpoints': 'a file in the way' });
  await project.prompt(project.write('a', 'x'), project.bash('printf y > b'));
  expect(project.read('a')).toBe('x');
  expect(project.read('b')).toBe('y');
  expect(project.warnings).toEqual([expect.stringContaining('Undo may miss')]);
});
