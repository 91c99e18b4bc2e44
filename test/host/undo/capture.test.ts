import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { effectsOf } from '../../../src/host/undo/capture/shell-effects.ts';
import { LARGE, numbers, openProject } from './project.ts';

describe.each([0, LARGE])('with %i other files', (filler) => {
  test('an edit that the person saves just before a command overwrites it comes back', async () => {
    const project = openProject({ a: 'old' }, filler);
    await project.prompt(
      project.bash('touch first'),
      project.byHand(() => [project.put('a', 'mine'), project.put('new/deep/b', 'mine too')]),
      project.bash("bash -c 'rm -r $0 $1' a new"),
    );
    await project.undo();
    expect(project.read('a')).toBe('mine');
    expect(project.read('new/deep/b')).toBe('mine too');
    expect(project.exists('first')).toBe(false);
  });

  test('a deletion is seen although its folder changes afterwards', async () => {
    const project = openProject({ 'd/notes': 'only copy' }, filler);
    await project.prompt(
      project.bash('find d -name notes -delete'),
      project.byHand(() => project.put('d/swap', '')),
    );
    expect((await project.undo()).paths).toEqual(['d/notes']);
    expect(project.read('d/notes')).toBe('only copy');
  });

  test('a file that vanishes between its listing and its reading counts as removed', async () => {
    const project = openProject({ a: 'old' }, filler);
    const { openSync } = fs;
    const changeThenVanish = () => {
      project.put('a', 'newer');
      const spy = vi.spyOn(fs, 'openSync').mockImplementation((file, ...rest) => {
        if (path.basename(String(file)) === 'a' && fs.statSync(file).size === 5) fs.rmSync(file);
        return openSync(file, ...rest);
      });
      onTestFinished(() => spy.mockRestore());
    };
    await project.prompt(project.bash('build', {}, changeThenVanish));
    vi.restoreAllMocks();
    expect(project.exists('a')).toBe(false);
    expect(await project.undo()).toMatchObject({ conflicts: [], uncaptured: [] });
    expect(project.read('a')).toBe('old');
  });

  test('a folder that is made again under its name is still watched', async () => {
    const project = openProject({ 'd/a': 'old' }, filler);
    await project.prompt(
      project.bash('rm -r d; mkdir d'),
      project.bash('touch d/b'),
      project.bash('mv d e'),
      project.bash('touch e/c'),
    );
    expect((await project.plan()).paths).toEqual(['d/a', 'e/b', 'e/c']);
  });

  test('a command that makes more events than the kernel queues is still seen whole', async () => {
    const project = openProject({ 'a/1': '', 'a/2': '', 'b/last': 'old' }, filler);
    const storm = () => {
      for (let index = 0; index < 20_000; index++)
        fs.utimesSync(`${project.workspace.root}/a/${1 + (index % 2)}`, 1, 1);
      fs.rmSync(`${project.workspace.root}/b/last`);
    };
    await project.prompt(project.bash('build', {}, storm));
    expect((await project.undo()).paths).toEqual(['b/last']);
  });

  test('a write through a hard link from outside is found', async () => {
    const project = openProject({ a: 'old' }, filler);
    project.sh('ln a ../other');
    await project.prompt(project.bash('printf new > ../other'));
    await project.undo();
    expect(project.read('a')).toBe('old');
  });

  test('a command that only reads owns nothing, and what only coincided with another is marked', async () => {
    const project = openProject({ notes: 'old' }, filler);
    await project.prompt(
      project.bash('sleep 0; git status | grep -c x', {}, () => project.put('draft', 'mine')),
      project.bash('build test > log', {}, () => project.put('notes', 'mine')),
    );
    const plan = await project.plan();
    expect(plan.paths).toEqual(['log', 'notes']);
    expect(plan.unsure).toEqual({ notes: 'build test > log' });
    await plan.takeBack(({ during }) => during === undefined);
    expect(project.read('draft')).toBe('mine');
    expect(project.read('notes')).toBe('mine');
    expect(project.exists('log')).toBe(false);
  });

  test("what another claw's file tools wrote meanwhile is theirs", async () => {
    const project = openProject({ theirs: 'old', both: numbers(9) }, filler);
    const other = openProject({}, 0, { home: project.workspace.home, id: 'other' });
    const meanwhile = async () => {
      await other.prompt(
        other.write('theirs', 'new'),
        other.write('made/x', ''),
        other.write('both', `0\n${numbers(9)}`),
      );
      project.sh('echo 10 >> both');
    };
    await project.prompt(project.bash('build', {}, meanwhile));
    expect((await project.undo()).paths).toEqual(['both']);
    expect(['theirs', 'made/x', 'both'].map(project.read)).toEqual(['new', '', `0\n${numbers(9)}`]);
  });

  test('commands and file tools that overlap, as those of subagents do, are taken back together', async () => {
    const project = openProject({ a: '1', b: '1', c: '1' }, filler);
    const before = project.tree();
    const inside = async () => {
      await project.write('a', '3')();
      await Promise.all([
        project.bash('printf 2 > b; build')(),
        project.write('new/d', '1')(),
        project.write('c', '2')(),
      ]);
      project.sh('printf 4 > a; rm c');
    };
    await project.prompt(project.bash('printf 2 > a; build', {}, inside));
    expect(await project.undo()).toMatchObject({ conflicts: [], uncaptured: [] });
    expect(project.tree()).toEqual(before);
  });

  test('what is not captured is moved back with its folder, and forth again', async () => {
    const project = openProject({ 'app/a': '', 'app/node_modules/x/y': '', 'node_modules/z': 'top' }, filler);
    const before = project.tree();
    await project.prompt(project.bash('mv app web; mv node_modules saved'), project.bash('mkdir all; mv web all'));
    const after = project.tree();
    expect(await project.undo()).toMatchObject({ conflicts: [], uncaptured: [] });
    expect(project.tree()).toEqual(before);
    await project.undo();
    expect(project.tree()).toEqual(after);

    project.put('node_modules/z', 'mine');
    expect((await project.undo()).uncaptured).toEqual(['node_modules (moved to saved)']);
    expect(['node_modules/z', 'saved/z'].map(project.read)).toEqual(['mine', 'top']);
  });
});

test("a person's edit that a later command overwrote is a conflict, and comes back", async () => {
  const project = openProject({ a: 'old' });
  const regenerate = project.bash('printf made > a');
  await project.prompt(
    regenerate,
    project.byHand(() => project.put('a', 'mine')),
    regenerate,
  );
  expect((await project.undo()).conflicts).toEqual(['a']);
  expect(project.read('a')).toBe('mine');
});

test("a running program's database does not stand in the way", async () => {
  const project = openProject({ a: 'old', 'dev.db': '\0one' });
  await project.prompt(project.bash('printf new > a; build', {}, () => project.put('dev.db', '\0two')));
  project.put('dev.db', '\0three');
  expect(await project.undo()).toMatchObject({
    paths: ['a'],
    conflicts: [],
    uncaptured: ['dev.db (it has changed again since)'],
  });
});

test('ignored files come back with their modes, and their copies are for the owner alone', async () => {
  const project = openProject({
    '.gitignore': '.env\n*.db\nnotes/\n',
    '.env': 'key',
    'dev.db': '\0',
    'notes/plan': 'mine',
  });
  project.sh('git init -q; git add .; chmod 600 .env');
  const before = project.tree();
  await project.prompt(project.bash('cp .env .env.bak; echo > .env'), project.bash('git clean -fdx'));
  await project.undo();
  expect(project.tree()).toEqual(before);
  expect(project.sh('find ../.claw/checkpoints -perm /077 -not -path "*/objects/*/*/*/*"')).toBe('');
});

test('dependencies and build output are left out and listed, but not what git tracks in them', async () => {
  const files = { 'dist/bundle': 'old', 'dist/kept': 'old', 'node_modules/x/a': 'old', 'build/script': 'old' };
  const project = openProject({ '.gitignore': 'dist/\nnode_modules/\n', ...files });
  project.sh('git init -q; git add -f dist/kept');
  await project.prompt(project.bash("find dist node_modules build -type f | xargs -I{} sh -c 'printf new > $0' {}"));
  const { uncaptured } = await project.undo();
  expect(Object.keys(files).map(project.read)).toEqual(['new', 'old', 'new', 'old']);
  expect(uncaptured.toSorted()).toEqual([
    'dist (dependencies or build output)',
    'node_modules (dependencies or build output)',
  ]);
});

test('a file that a command names is captured wherever it is', async () => {
  const project = openProject({
    'node_modules/x/a': 'old',
    'node_modules/x/b': 'old',
    '../added/c': 'old',
    '../added/d/e': 'old',
  });
  project.boundary.writable.push(path.join(project.workspace.home, 'added'));
  const trees = () => [project.tree(), project.tree(path.join(project.workspace.home, 'added'))];
  const before = trees();
  await project.prompt(
    project.bash('cd node_modules && sed -i s/old/new/ x/a && mv x/b ../b'),
    project.bash('echo > ../added/c; echo > ../added/new; rm -r ../added/d'),
  );
  expect((await project.undo()).conflicts).toEqual([]);
  expect(trees()).toEqual(before);
});

test('a file that was moved out of what is not captured stays, since it is the only copy', async () => {
  const project = openProject({ 'node_modules/x/a': 'only' });
  await project.prompt(project.bash('find node_modules -name a -exec mv {} . ";"'));
  expect((await project.undo()).uncaptured).toContain('a (moved here from a place that is not captured)');
  expect(project.read('a')).toBe('only');
});

test('a new hard link to an old file is removed, since it is not the only copy', async () => {
  const project = openProject({ 'src/a': 'old' });
  await project.prompt(project.bash('mkdir copy; ln src/a copy/a'));
  expect((await project.undo()).uncaptured).toEqual([]);
  expect(project.read('src/a')).toBe('old');
  expect(project.exists('copy')).toBe(false);
});

test('a file that has grown too large is left, and the way to its old content is told', async () => {
  const project = openProject({ a: 'old' });
  await project.prompt(project.bash('truncate -s 40M a'));
  expect((await project.plan()).uncaptured).toEqual([
    'a (over 32 MB. Once it is moved away, undoing this path brings back what it held)',
  ]);
  project.sh('mv a large');
  await project.undo(1, ['a']);
  expect(project.read('a')).toBe('old');
});

test('large files do not crowd out small ones, and one that has no room is captured when it is named', async () => {
  const project = openProject({ 'src/a': 'old' });
  project.sh('mkdir assets; for i in $(seq 10); do truncate -s $((30000000 + i)) assets/$i; done');
  await project.prompt(project.bash('find src -delete; rm assets/10'));
  expect(project.warnings).toEqual([expect.stringContaining('no room for 2')]);
  expect((await project.undo()).paths).toEqual(['assets/10', 'src/a']);
});

test('an undo does not pass over a prompt of which nothing was captured', async () => {
  const project = openProject({ a: 'old' });
  await project.prompt(project.write('a', 'new'));
  await project.prompt(project.bash('truncate -s 40M big'));
  expect(await project.plan()).toMatchObject({ paths: [], uncaptured: ['big (over 32 MB)'] });
  expect((await project.plan(2)).paths).toEqual(['a']);
});

test('a background job owns only what it names, and is reported', async () => {
  const project = openProject({ a: 'old' });
  await project.prompt(
    project.bash('rm a', { run_in_background: true }),
    project.byHand(() => project.put('mine', '')),
  );
  expect((await project.undo()).uncaptured).toEqual([
    'in the project: whatever a background job changed after its prompt had ended',
  ]);
  expect([project.read('a'), project.exists('mine')]).toEqual(['old', true]);
});

test('what else a job changes during its prompt goes back only if it is chosen', async () => {
  const project = openProject({ 'job.sh': 'echo new > a; rm b', a: 'old', b: 'only copy' });
  await project.prompt(project.bash('sh job.sh', { run_in_background: true }));
  const plan = await project.plan();
  expect(plan.unsure).toEqual({ a: 'sh job.sh', b: 'sh job.sh' });
  expect(plan.changes.filter(({ isSuggested }) => isSuggested)).toEqual([]);
  await plan.takeBack(() => true);
  expect(['a', 'b'].map(project.read)).toEqual(['old', 'only copy']);
});

test.each([
  ['make test', 'mine'],
  ['cd . && CI=1 timeout 60 make test 2>&1 | tee log | tail -n 5', 'mine'],
  ['node --test update.js', 'mine'],
  ['make test UPDATE=1', 'old'],
  ['UPDATE_EXPECT=1 make test', 'old'],
  ['env INSTA_UPDATE=always make test', 'old'],
  ['make test; make format', 'old'],
  ['make format', 'old'],
])('a file that changed during `%s` is %s after an undo', async (command, text) => {
  const project = openProject({ a: 'old' });
  await project.prompt(project.bash(command, {}, () => project.put('a', 'mine')));
  await project.undo();
  expect(project.read('a')).toBe(text);
});

test("a save during a test run stays between claw's edits of that file, unless the file is named", async () => {
  const project = openProject({ a: numbers(9), deleted: 'only copy' });
  const edited = (...lines) =>
    numbers(9).replaceAll(/\d/g, (line) => (lines.includes(Number(line)) ? `${line}!` : line));
  await project.prompt(
    project.write('a', edited(1)),
    project.bash('make test', {}, () => (project.put('a', edited(1, 5)), project.sh('rm deleted'))),
    project.write('a', edited(1, 5, 9)),
  );
  expect((await project.undo()).uncaptured).toEqual([
    'a (only what changed while `make test` ran, which may be yours. To undo that too, name the file. After this undo, that takes one more step)',
  ]);
  expect(['a', 'deleted'].map(project.read)).toEqual([edited(5), 'only copy']);
  await project.undo(2, ['a']);
  expect(project.read('a')).toBe(numbers(9));
});

test.each([
  ['rewrites', 'sed -i s/x/y/ a new'],
  ['moves', 'sort -o a a; sort -o new new'],
])("a file goes back whole if a test run's formatter %s claw's lines", async (_, formatter) => {
  const project = openProject({ a: numbers(9), Makefile: `test:\n\t${formatter}\n` });
  const before = project.tree();
  await project.prompt(
    project.write('a', `x\n${numbers(9)}`),
    project.write('new', 'x\n1\n'),
    project.bash('make test'),
  );
  const after = project.tree();
  expect(await project.undo()).toMatchObject({
    conflicts: [],
    uncaptured: [],
    unsure: { a: 'make test', new: 'make test' },
  });
  expect(project.tree()).toEqual(before);
  await project.undo();
  expect(project.tree()).toEqual(after);
});

test("a save over claw's line while a job runs is a conflict", async () => {
  const project = openProject({ a: 'old\n' });
  await project.prompt(
    project.write('a', 'new\n'),
    project.bash('make test', { run_in_background: true }, () => project.put('a', 'mine\n')),
  );
  expect((await project.undo()).conflicts).toEqual(['a']);
  expect(project.read('a')).toBe('mine\n');
});

test('a command is asked about if it would destroy what has no copy, and only then', async () => {
  const project = openProject({
    '.gitignore': 'data/\nmodels/\ndist/\nout/\n',
    'dist/a': '',
    'node_modules/x': '',
    'src/a': '',
    'models/small': '',
    'new/models/big': '',
  });
  project.sh('git init -q; mkdir out; truncate -s 40M models/big dist/big out/tracked; git add -Nf out/tracked');
  project.sh('mkdir data; cd data; seq 10001 | xargs touch');
  const asked = [
    'rm models/big',
    'rm -rf models',
    'cd models && rm *',
    'echo > models/big',
    'cp src/a models/big',
    'cp -r new/models .',
    'cp -a new/. .',
    'cp -rT new/models models',
    'rm out/tracked',
    'rm -r data',
    'rm data/*',
    'git clean -fdx',
    'sudo rm -rf ./*',
  ];
  const unasked = [
    'rm -rf src dist node_modules',
    'rm dist/big',
    'echo > dist/big',
    'cp -r src/. models',
    'cp -rn new/models .',
    'echo >> models/big',
    'mv models/big src',
    'cp src/a models',
    'rm data/1',
    'cd src && rm -rf data',
    'git clean -fd',
    'git clean -ndx',
    'rm -rf .git',
    'cat models/big',
  ];
  const warnings = {};
  for (const command of [...asked, ...unasked]) warnings[command] = await project.warningFor(command);
  expect(Object.keys(warnings).filter((command) => warnings[command])).toEqual(asked);
  expect(warnings['rm -rf models']).toBe(
    'bash would delete or overwrite what undo cannot bring back: models/big (over 32 MB).',
  );
  project.put('.git/hooks/pre-commit', '');
  expect(await project.warningFor('rm -rf .git')).toContain('.git/hooks/pre-commit (a git hook)');
});

test('in a home folder, only what a command names is captured', async () => {
  const project = openProject({ a: 'old', b: 'old' }, 0, { name: '.' });
  await project.prompt(project.bash('rm a; find b -delete'));
  expect(await project.undo()).toMatchObject({ paths: ['~/a'], uncaptured: [expect.stringContaining('home folder')] });
  expect(fs.readdirSync(project.workspace.root).sort()).toEqual(['.claw', 'a']);
});

test.each([
  ['cat a | grep -n x > /dev/null 2>&1 && sleep 1', true],
  ['git -C sub log --oneline; git branch -a; git stash list', true],
  ["sed -n 1,20p a; find . -name '*.ts'; rg x", true],
  ['echo "$(ls)"', true],
  ['cat a > b', false],
  ['echo "$(rm a)"', false],
  ['./cat a', false],
  ['cat() { rm a; }; cat', false],
  ['PATH=. cat a', false],
  ['find . -delete', false],
  ['find . $ACTION', false],
  ["sed -n '1w b' a", false],
  ['sed -n 1p a -i', false],
  ['sort -uo a a', false],
  ['git diff --output=a', false],
  ['git branch -D x', false],
  ['git stash', false],
  ['ls | xargs rm', false],
  ['cat "unclosed', false],
])('%s only reads: %s', (line, expected) => {
  expect(effectsOf(line, { cwd: '/nowhere', home: '/nowhere' }).onlyReads).toBe(expected);
});
