// Which repository a path in a git folder belongs to, and what it is there.
import path from 'node:path';
import { gitDirOf } from '../../../lib/files/git-dirs.ts';
import { isInside, realPath } from '../../../lib/files/paths.ts';
import { outerGitDir } from '../../git/locations.ts';

export interface Repository {
  /** Holds HEAD and the index. */
  gitDir: string;
  /** Holds the refs and the objects. It is another folder only for a linked worktree. */
  commonDir: string;
}

export interface GitPath extends Repository {
  /** From the git folder, as in `refs/heads/main`. Empty for the folder itself. */
  name: string;
}

const IN_GIT_DIR = /^(.*?\/\.git)(?:\/(.*))?$/s;
/** What decides which programs git runs, holds further git folders that do, or cannot go back ref by ref. */
const NEVER_RESTORED: [name: RegExp, reason: string][] = [
  [/^hooks\/(?![^/]*\.sample$)/, 'a git hook'],
  [/^(commondir|config\.worktree)$/, 'it decides what git runs'],
  [/^reftable(\/|$)/, 'branches and tags in a reftable'],
  [/^(modules|worktrees)(\/|$)/, 'the git folders of other checkouts'],
];

export class GitPaths {
  /** The project's repository. It need not exist. */
  readonly own: Repository;
  /** The parts of it that lie outside the project. */
  readonly outerParts: string[];
  readonly #root: string;

  constructor(root: string) {
    const outer = outerGitDir(root);
    const gitDir = outer === undefined ? path.join(root, '.git') : realPath(gitDirOf(root));
    const commonDir = outer ?? gitDir;
    const shared = ['refs', 'packed-refs', 'logs/refs', 'objects'].map((name) => path.join(commonDir, name));
    this.#root = root;
    this.own = { gitDir, commonDir };
    this.outerParts = outer === undefined ? [] : [gitDir, ...(gitDir === commonDir ? [] : shared)];
  }

  /** Where the person sees a repository. A worktree's goes by the name of its `.git` file. */
  dotGitOf({ gitDir }: Pick<Repository, 'gitDir'>): string {
    return gitDir === this.own.gitDir ? path.join(this.#root, '.git') : gitDir;
  }

  of(file: string): GitPath | undefined {
    const part = this.outerParts.find((folder) => isInside(file, folder));
    if (part !== undefined) {
      return { ...this.own, name: path.relative(part === this.own.gitDir ? part : this.own.commonDir, file) };
    }
    const [, gitDir, name = ''] = (file.includes('/.git') && IN_GIT_DIR.exec(file)) || [];
    return gitDir === undefined ? undefined : { gitDir, commonDir: gitDir, name };
  }
}

export function whyNeverRestored(name: string): string | undefined {
  return NEVER_RESTORED.find(([pattern]) => pattern.test(name))?.[1];
}

/** Whether it is something that a person would call history, unlike `FETCH_HEAD` or a remote's branch. */
export function isHistory(name: string): boolean {
  return /^(HEAD|index|config|(logs\/)?refs\/stash|refs\/(?!remotes\/).+\/.+)$/.test(name);
}
