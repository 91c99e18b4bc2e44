import fs from 'node:fs';
import path from 'node:path';
import { entriesIn, linkStatOf, permits, readBytes } from '../../../lib/files/disk.ts';
import { isInside, realPath, statOf } from '../../../lib/files/paths.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { readGit } from '../../git/read-git.ts';

const MAX_READ_BYTES = 50_000_000;
/** The mode of a submodule, as the index holds it. */
const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);

const submodulesByIndex = new Map<string, { stamp: string; folders: string[] }>();

function isSmallFile(file: string): boolean {
  const stats = statOf(file);
  return stats?.isFile() === true && stats.size < MAX_READ_BYTES && permits(fs.constants.R_OK, file);
}

function pointedTo(file: string, prefix = ''): string | undefined {
  if (!isSmallFile(file)) return undefined;
  const target = fs.readFileSync(file, 'utf8').slice(prefix.length).trimEnd();
  return realPath(path.isAbsolute(target) ? target : `${path.dirname(file)}/${target}`);
}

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

/**
 * The git folder of a worktree or submodule, which lies outside it and must be writable for a commit. It counts only if it
 * points back, since a project's `.git` file could name any folder.
 */
export function outerGitDir(root: string): string | undefined {
  const link = path.join(root, '.git');
  const gitDir = pointedTo(link, 'gitdir: ');
  if (gitDir === undefined || isInside(gitDir, root)) return undefined;
  const backLink = pointedTo(path.join(gitDir, 'gitdir'));
  if (backLink && path.basename(path.dirname(gitDir)) === 'worktrees') {
    return backLink === link ? path.resolve(gitDir, '../..') : undefined;
  }
  const config = path.join(gitDir, 'config');
  const worktree = statOf(config)?.isFile() && /^\s*worktree = (.+)$/m.exec(fs.readFileSync(config, 'utf8'))?.[1];
  return worktree && realPath(path.resolve(gitDir, worktree)) === root ? gitDir : undefined;
}
