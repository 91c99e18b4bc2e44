// What git writes and accepts in the files that claw reads without it.
import path from 'node:path';
import { expect, test } from 'vitest';
import { gitFiles, outerGitDir } from '../../../src/host/git/locations.ts';
import { currentBranch } from '../../../src/lib/files/git-dirs.ts';
import { openProject } from '../undo/project.ts';

function openRepository(setUp = 'true') {
  const project = openProject({ a: 'one\n' });
  project.sh(`git init -q -b main; git add .; git commit -qm first; ${setUp}`);
  return project;
}

test('undo brings back the packs that git maintenance makes of loose objects', async () => {
  const project = openRepository('git maintenance run --task=loose-objects; git prune-packed');
  expect(project.sh('ls .git/objects/pack')).toMatch(/^loose-/);
  await project.prompt(project.bash('rm -rf .git'));
  await project.undo();
  expect(project.sh('git fsck 2>&1; git show HEAD:a')).toBe('one');
});

test.each(['\u3000', '\u00a0'])('a branch may have the space %j in its name', async (space) => {
  const name = `fix${space}login`;
  const project = openRepository(`git switch -qc '${name}'; git pack-refs --all`);
  expect(currentBranch(project.workspace.root)).toBe(name);
  await project.prompt(project.bash('echo two > a; git commit -qam second; git pack-refs --all'));
  await project.undo();
  expect(project.sh('git branch --show-current; git log --format=%s; git status --short')).toBe(`${name}\nfirst`);
});

test.each([
  '[core]\n\thooksPath = tools/hooks # shared with the team\n',
  '[core]\n\thooksPath = tools/hooks;shared\n',
  '[core] hooksPath = tools/hooks\n',
  '[core]\r\n\tHOOKSPATH=tools/\\\r\nhooks \r\n',
  '[core]\n\thooksPath = "c#/my hooks"\n',
  '[core]\n\thooksPath = tools/"a;b"/\\"hooks\\"\n',
])('the hooks folder in %j is the one that git uses', (config) => {
  const project = openRepository();
  project.put('.git/config', config);
  const { workspace } = project;
  expect(gitFiles(workspace)).toContain(path.join(workspace.root, project.sh('git config core.hooksPath')));
});

test.each([
  ['XDG_CONFIG_HOME', 'settings', 'settings/git/config'],
  ['GIT_CONFIG_GLOBAL', 'own.gitconfig', 'own.gitconfig'],
])("the person's config is found where %s has moved it", (variable, value, file) => {
  const { workspace, put, sh } = openRepository();
  workspace.env[variable] = path.join(workspace.home, value);
  put(`../${file}`, '[core]\n\thooksPath = tools/hooks\n');
  expect(gitFiles(workspace)).toContain(path.join(workspace.root, sh('git config core.hooksPath')));
});

test('the git folder of a submodule is found where git has quoted its path', () => {
  const { workspace } = openRepository(
    "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib 'c#/lib'",
  );
  expect(outerGitDir(path.join(workspace.root, 'c#/lib'))).toBe(path.join(workspace.root, '.git/modules/c#/lib'));
});

test('undo lists the commits that it takes back where git opens a git folder only by name', async () => {
  const project = openRepository('git config --global safe.bareRepository explicit');
  await project.prompt(project.bash('echo two > a; git commit -qam second'));
  const { changes } = await project.undo();
  expect(changes.flatMap(({ details }) => details).join('\n')).toContain('second');
  expect(project.sh('git log --format=%s')).toBe('first');
});
