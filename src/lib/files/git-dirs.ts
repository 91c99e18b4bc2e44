import path from 'node:path';
import { textOrEmpty } from './disk.ts';
import { foldersDownTo } from './paths.ts';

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

/** The branch that is checked out around a folder, or the short commit when HEAD is detached. */
export function currentBranch(folder: string): string | undefined {
  // No branch starts with a dot. A repository that keeps its refs in a reftable has `.invalid` here.
  const [, branch, commit] =
    /^(?:ref: refs\/heads\/(?!\.)([^ \p{Cc}]+)|([\da-f]{7})[\da-f]+)\s*$/u.exec(headAround(folder)) ?? [];
  return branch ?? commit;
}

/** Empty outside a repository, and in one that this user may not read. */
function headAround(folder: string): string {
  try {
    const heads = foldersDownTo(folder)
      .toReversed()
      .values()
      .map((root) => textOrEmpty(path.join(gitDirOf(root), 'HEAD')));
    return heads.find((head) => head !== '') ?? '';
  } catch {
    return '';
  }
}
