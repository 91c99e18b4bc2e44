import path from 'node:path';
import { textOrEmpty } from './disk.ts';

/** In a worktree or submodule, `.git` is a file that names the git folder. */
export function gitDirOf(root: string): string {
  return path.resolve(root, /^gitdir: (.+)/.exec(textOrEmpty(path.join(root, '.git')))?.[1] ?? '.git');
}

/** A worktree's git folder lies two levels inside the one that holds the config. */
export function commonGitDir(root: string): string {
  return gitDirOf(root).replace(/\/worktrees\/(?!\.git$)[^/]+$/, '');
}

/** The checkout that a worktree was made from. For any other project, its own root. */
export function mainCheckout(root: string): string {
  const gitDir = commonGitDir(root);
  return path.basename(gitDir) === '.git' ? path.dirname(gitDir) : root;
}
