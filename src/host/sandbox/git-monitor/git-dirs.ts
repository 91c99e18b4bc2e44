import { entriesIn, linkStatOf, readBytes } from '../../../lib/files/disk.ts';
import { isInside, realPath, statOf } from '../../../lib/files/paths.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { isSmallFile, pointedTo } from '../../git/locations.ts';
import { readGit } from '../../git/read-git.ts';

/** The mode of a submodule, as the index holds it. */
const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);

const submodulesByIndex = new Map<string, { stamp: string; folders: string[] }>();

/** The writable git folders that git would use in some work trees and in their submodules. */
export async function findGitDirs(
  workspace: Workspace,
  workTrees: readonly string[],
  writable: readonly string[],
): Promise<string[]> {
  const queue = new Set(workTrees);
  const gitDirs = new Set<string>();
  const seen = new Set<string>();

  function addBelow(folder: string, depth: number): void {
    const real = realPath(folder);
    if (seen.has(real) || !writable.some((top) => isInside(real, top))) return;
    seen.add(real);
    const has = (name: string): boolean => linkStatOf(`${real}/${name}`) !== undefined;
    const isGitDir = has('HEAD') && (has('refs') || has('commondir'));
    if (isGitDir) gitDirs.add(real);
    const common = isGitDir ? pointedTo(`${real}/commondir`) : undefined;
    if (common !== undefined) addBelow(common, 0);
    // A submodule's name may hold slashes.
    const parents = isGitDir ? [`${real}/modules`, `${real}/worktrees`] : depth > 0 ? [real] : [];
    for (const parent of parents) {
      for (const entry of entriesIn(parent)) if (entry.isDirectory()) addBelow(`${parent}/${entry.name}`, depth + 1);
    }
  }

  for (const workTree of queue) {
    const gitDir = pointedTo(`${workTree}/.git`, 'gitdir: ') ?? `${workTree}/.git`;
    // Where `.git` is missing or broken, git takes the folder itself for a bare repository.
    for (const folder of [gitDir, workTree]) addBelow(folder, 0);
    for (const folder of await submodulesOf(workspace, workTree, gitDir)) queue.add(realPath(folder));
  }
  return [...gitDirs];
}

/** `git status` enters each repository that the index names, also one that `.gitmodules` does not. */
async function submodulesOf(workspace: Workspace, workTree: string, gitDir: string): Promise<string[]> {
  const index = realPath(`${gitDir}/index`);
  const stats = statOf(index);
  if (!stats?.isFile()) return [];
  const stamp = `${workTree} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  const known = submodulesByIndex.get(index);
  if (known?.stamp === stamp) return known.folders;
  const isSplit = entriesIn(gitDir).some(({ name }) => name.startsWith('sharedindex.'));
  // Most projects have none, and need not start git.
  const mayHaveAny = isSplit || !isSmallFile(index) || readBytes(index).includes(GITLINK_MODE);
  const listing = mayHaveAny ? (await readGit(workspace, ['-C', workTree, 'ls-files', '--stage', '-z'])).stdout : '';
  const folders = Array.from(
    listing.matchAll(/(?<=^|\0)160000 \w+ \d\t([^\0]+)/g),
    ([, name]) => `${workTree}/${name}`,
  );
  submodulesByIndex.set(index, { stamp, folders });
  return folders;
}
