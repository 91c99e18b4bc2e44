import fs from 'node:fs';
import path from 'node:path';
import { permits, textOrEmpty } from '../../lib/files/disk.ts';
import { commonGitDir } from '../../lib/files/git-dirs.ts';
import { isInside, realPath, resolvePath, statOf } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';
import { valuesOf } from './config-text.ts';

/** Includes may go round in a circle, through links. */
const MAX_CONFIGS = 100;
const MAX_READ_BYTES = 50_000_000;

/** Git's hooks and config, and what stands in for them elsewhere: `.husky`, an included file, or a script that a hook links to. */
export function gitFiles({ root, home, env }: Workspace): string[] {
  const gitDir = commonGitDir(root);
  const config = path.join(gitDir, 'config');
  if (statOf(config) === undefined) return [];

  const own = [
    path.resolve(root, env.GIT_CONFIG_GLOBAL || path.join(home, '.gitconfig')),
    path.resolve(root, env.XDG_CONFIG_HOME || path.join(home, '.config'), 'git/config'),
  ];
  const configs = new Set([config, ...own]);
  // Installing packages sets husky up, so its folder counts before git's config names it.
  const hookFolders = [path.join(root, '.husky')];
  for (const file of configs) {
    const text = textOrEmpty(file);
    for (const value of valuesOf('path', text)) configs.add(resolvePath(value, { cwd: path.dirname(file), home }));
    // Husky's hooks are stubs that run the scripts in the folder above them.
    for (const value of valuesOf('hookspath', text))
      hookFolders.push(resolvePath(value.replace(/\/_$/, ''), { cwd: root, home }));
    if (configs.size > MAX_CONFIGS) break;
  }
  const hooks = path.join(gitDir, 'hooks');
  const entries = statOf(hooks)?.isDirectory() ? fs.readdirSync(hooks, { withFileTypes: true }) : [];
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => realPath(path.join(hooks, name)));
  const files = [...configs, hooks, ...hookFolders, ...links];
  return [...new Set(files)].filter((file) => !own.includes(file) && !isInside(root, file));
}

export function isSmallFile(file: string): boolean {
  const stats = statOf(file);
  return stats?.isFile() === true && stats.size < MAX_READ_BYTES && permits(fs.constants.R_OK, file);
}

/** The real path that a file such as `.git` or `commondir` names after `prefix`. */
export function pointedTo(file: string, prefix = ''): string | undefined {
  if (!isSmallFile(file)) return undefined;
  const target = fs.readFileSync(file, 'utf8').slice(prefix.length).trimEnd();
  return realPath(path.isAbsolute(target) ? target : `${path.dirname(file)}/${target}`);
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
  const worktree = valuesOf('worktree', textOrEmpty(path.join(gitDir, 'config'))).at(-1);
  return worktree && realPath(path.resolve(gitDir, worktree)) === root ? gitDir : undefined;
}
