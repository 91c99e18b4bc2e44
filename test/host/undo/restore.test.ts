import fs from 'node:fs';
import path from 'node:path';
import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { numbers, openProject } from './project.ts';

/** Makes one of fs's calls fail as on a full disk, for the paths that match. Returns what frees the disk again. */
function fillDisk(call, isFull) {
  const real = fs[call];
  const spy = vi.spyOn(fs, call).mockImplementation((...args) => {
    if (isFull(...args)) throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
    return real(...args);
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

test('an undo that fails at any point is finished by the next, and can then be reversed', async () => {
  const project = openProject({ 'src/a': '1', 'src/deep/b': '2', swapped: '3', edited: '4' });
  project.sh('chmod 700 src/deep; git init -q; git add .; git commit -qm first');
  const state = () => [project.tree(), project.sh('git log --format=%s; git status --porcelain')];
  const before = state();
  await project.prompt(
    project.bash('rm -r src swapped; mkdir swapped; echo | tee edited swapped/c; git add .; git commit -qm second'),
  );
  const after = state();
  for (let allowed = 0; allowed < 7; allowed++) {
    let calls = 0;
    const free = fillDisk('renameSync', (_, to) => to.startsWith(project.workspace.root) && calls++ >= allowed);
    await expect(project.undo()).rejects.toThrow(/not finished[^]*ENOSPC[^]*undo again/);
    free();
    expect(await project.undo(3)).toMatchObject({ isUnfinished: true, conflicts: [] });
    expect(state()).toEqual(before);
    await project.undo();
    expect(state()).toEqual(after);
  }
});

test('an undo that cannot save what it would replace touches nothing', async () => {
  const project = openProject({ a: 'old' });
  await project.prompt(project.write('a', 'new'));
  const free = fillDisk('writeFileSync', (_, bytes) => Buffer.isBuffer(bytes));
  await expect(project.undo()).rejects.toThrow(/Nothing was taken back.*ENOSPC/);
  free();
  expect(project.read('a')).toBe('new');
  expect(await project.undo()).toMatchObject({ subject: 'the prompt "a prompt"' });
  expect(project.read('a')).toBe('old');
});

test('an edit made before an undo is finished stays, and a path that keeps failing can be skipped', async () => {
  const project = openProject({ a: numbers(9), stuck: 'old' });
  await project.prompt(project.bash('sed -i 1d a; echo > stuck'));
  let isFull = () => true;
  fillDisk('renameSync', (_, to) => to.startsWith(project.workspace.root) && isFull(to));
  await expect(project.undo()).rejects.toThrow('not finished');
  project.put('a', `${project.read('a')}mine\n`);
  isFull = (file) => file.endsWith('stuck');
  expect(await (await project.plan()).takeBack(undefined, { skipsFailures: true })).toEqual([
    expect.stringMatching(/^stuck \(ENOSPC/),
  ]);
  expect(project.read('a')).toBe(`${numbers(9)}mine\n`);
  expect(await project.undo()).toMatchObject({ isUnfinished: false, conflicts: [] });
  expect(project.read('a')).toBe(`${numbers(9).slice(2)}mine\n`);
});

test('what an undo skipped can still be brought back', async () => {
  const project = openProject({ a: 'old', stuck: 'only copy' });
  await project.prompt(project.bash('rm a stuck'));
  const free = fillDisk('renameSync', (_, to) => to.endsWith('stuck'));
  await (await project.plan()).takeBack(undefined, { skipsFailures: true });
  free();
  await project.undo(1, ['stuck']);
  expect(project.read('a')).toBe('old');
  expect(project.read('stuck')).toBe('only copy');
});

test('what was left out when an undo was finished can still be brought back', async () => {
  const project = openProject({ a: 'old', b: 'only copy' });
  await project.prompt(project.bash('rm a b'));
  const free = fillDisk('renameSync', (_, to) => to.startsWith(project.workspace.root));
  await expect(project.undo()).rejects.toThrow('not finished');
  free();
  await (await project.plan()).takeBack((change) => change.path === 'a');
  await project.undo(2);
  expect(project.read('a')).toBe('old');
  expect(project.read('b')).toBe('only copy');
});

test('what a stopped undo did not reach can be brought back after a further prompt', async () => {
  const project = openProject({ a: 'old', stuck: 'only copy' });
  await project.prompt(project.bash('rm a stuck'));
  const free = fillDisk('renameSync', (_, to) => to.endsWith('stuck'));
  await expect(project.undo()).rejects.toThrow('not finished');
  free();
  await project.prompt(project.write('later', ''));
  await project.undo(3);
  expect(project.read('a')).toBe('old');
  expect(project.read('stuck')).toBe('only copy');
  expect(project.exists('later')).toBe(false);
});

test('paths are taken back one after another, each from the last step that changed it', async () => {
  const project = openProject({ a: 'old', 'gone/b': 'old' });
  await project.prompt(project.bash('printf new > a; rm -r gone; mkdir -p made/deep; touch made/deep/c made/d'));
  await project.prompt(project.write('later', ''));
  for (const name of ['a', 'gone/b', 'made/deep']) await project.undo(1, [name]);
  expect(project.sh('cat a; echo; find . -mindepth 1 | sort | xargs')).toBe(
    'old\n./a ./gone ./gone/b ./later ./made ./made/d',
  );
  expect(await project.plan(1, ['other'])).toBeUndefined();
});

test('any choice of hunks is rejected exactly, and the rest is still there to review', async () => {
  const line = fc.constantFrom('a\n', 'b\r\n', 'c\n', 'é\n', '\n', '-- x\n');
  const text = fc
    .tuple(fc.array(line, { maxLength: 12 }), fc.constantFrom('', 'end'))
    .map(([lines, end]) => lines.join('') + end);
  const project = openProject();
  const property = fc.asyncProperty(text, text, fc.nat(), async (before, after, mask) => {
    fc.pre(before !== after);
    project.put('f', before);
    await project.prompt(project.write('f', after));
    const review = await project.review();
    const [change] = review.changes;
    const hunks = change.hunks('made');
    const isRejected = (at) => (mask >> at) & 1;
    await review.apply([{ change, hunks: [...hunks.keys()].filter(isRejected) }]);
    // From the last up, so that each hunk's line numbers still hold.
    const expected = hunks.reduceRight(
      (content, hunk, at) => (isRejected(at) ? content : applyPatch(content, hunk, { autoConvertLineEndings: false })),
      before,
    );
    expect(project.read('f')).toBe(expected);
    await (await project.review()).takeBack();
    expect(project.read('f')).toBe(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  ['step-v1', 'steps/1-fixture', 'records-v1'],
  ['killed-mirror-v1', 'mirrors/999999999.1.0', 'records-v1'],
])('what an earlier release stored can be undone: %s', async (fixture, place, records) => {
  const project = openProject(fixture.startsWith('step') ? { a: 'new\n' } : {});
  const folder = `${project.workspace.stateDir}/checkpoints/p/${place}`;
  fs.cpSync(path.join(import.meta.dirname, 'fixtures', fixture), folder, { recursive: true });
  project.put(
    `${folder}/${records}`,
    project.read(`${folder}/${records}`).replaceAll('/project', project.workspace.root),
  );
  await project.undo();
  expect(project.read('a')).toBe('old\n');
  await project.prompt(project.bash('find a -delete'));
  expect((await project.plan()).paths).toEqual(['a']);
});
