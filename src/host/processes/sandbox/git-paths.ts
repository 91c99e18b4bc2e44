import fs from 'node:fs';
import path from 'node:path';
import { isInside, realPath, statOf } from '../../../sdk/paths.ts';
import { entriesOf } from './folders.ts';

/** Where a command could leave something that would later run outside the sandbox. */
export interface GuardedPaths {
  protectedPaths: string[];
  /** Absent, and git fails if a placeholder stands there. */
  unusualPaths: string[];
}

function pointedTo(file: string, prefix = ''): string | undefined {
  if (!statOf(file)?.isFile()) return undefined;
  return path.resolve(path.dirname(file), fs.readFileSync(file, 'utf8').slice(prefix.length).trim());
}

/** A git folder, with those of its submodules and worktrees. */
function gitDirsIn(folder: string): string[] {
  const inside = (parent: string): string[] =>
    entriesOf(parent)
      .filter((entry) => entry.isDirectory())
      .flatMap((entry) => gitDirsIn(path.join(parent, entry.name)));
  // A submodule's name may hold slashes.
  if (!statOf(path.join(folder, 'HEAD'))) return inside(folder);
  return [folder, ...inside(path.join(folder, 'modules')), ...inside(path.join(folder, 'worktrees'))];
}

/** The git paths of some repositories, each given by its `.git`. */
export function findGitPaths(links: readonly string[]): GuardedPaths {
  const gitDirs = links.flatMap((link) => {
    const gitDir = pointedTo(link, 'gitdir:') ?? link;
    const commonDir = pointedTo(path.join(gitDir, 'commondir')) ?? gitDir;
    return statOf(path.join(commonDir, 'HEAD')) ? gitDirsIn(commonDir) : [];
  });
  const paths: GuardedPaths = { protectedPaths: links.filter((link) => statOf(link)?.isFile()), unusualPaths: [] };
  for (const gitDir of new Set(gitDirs)) {
    for (const file of ['config', 'config.worktree', 'commondir'].map((name) => path.join(gitDir, name))) {
      paths[statOf(file) ? 'protectedPaths' : 'unusualPaths'].push(file);
    }
    if (!statOf(path.join(gitDir, 'commondir'))) paths.protectedPaths.push(path.join(gitDir, 'hooks'));
  }
  return paths;
}

/**
 * The git folder of a worktree or submodule, which lies outside it and must be writable for a commit. It counts only if it
 * points back, since a project's `.git` file could name any folder.
 */
export function outerGitDir(root: string): string | undefined {
  const link = path.join(root, '.git');
  const gitDir = pointedTo(link, 'gitdir:');
  if (gitDir === undefined) return undefined;
  const real = realPath(gitDir);
  if (isInside(real, root)) return undefined;
  const backLink = pointedTo(path.join(real, 'gitdir'));
  if (backLink && path.basename(path.dirname(real)) === 'worktrees') {
    return realPath(backLink) === link ? path.resolve(real, '../..') : undefined;
  }
  const config = path.join(real, 'config');
  const worktree = statOf(config)?.isFile() && /^\s*worktree = (.+)$/m.exec(fs.readFileSync(config, 'utf8'))?.[1];
  return worktree && realPath(path.resolve(real, worktree)) === root ? real : undefined;
}
