import fs from 'node:fs';
import path from 'node:path';
import type { Workspace } from '../../sdk/index.ts';
import { isInside, realPath, resolvePath, statOf } from '../../sdk/paths.ts';

const textOf = (file: string): string => (statOf(file)?.isFile() ? fs.readFileSync(file, 'utf8') : '');

/** In a worktree or submodule, `.git` is a file that names the git folder. */
export function gitDirOf(root: string): string {
  return path.resolve(root, /^gitdir: (.+)/.exec(textOf(path.join(root, '.git')))?.[1] ?? '.git');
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

/** Git's hooks and config, and what stands in for them in the workspace: `.husky`, or a script that a hook links to. */
export function gitFiles({ root, home }: Workspace): string[] {
  const gitDir = commonGitDir(root);
  const config = path.join(gitDir, 'config');
  if (statOf(config) === undefined) return [];

  const settings = textOf(config).matchAll(/^[ \t]*(hookspath|path)\s*=\s*"?([^"\r\n]*[^"\s])/gim);
  const named = [...settings].map(([, key = '', value = '']) =>
    // Husky's hooks are stubs that run the scripts in the folder above them.
    resolvePath(value.replace(/\/_$/, ''), { cwd: key.toLowerCase() === 'path' ? gitDir : root, home }),
  );
  const hooks = path.join(gitDir, 'hooks');
  const entries = statOf(hooks)?.isDirectory() ? fs.readdirSync(hooks, { withFileTypes: true }) : [];
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => realPath(path.join(hooks, name)));
  return [config, hooks, ...[...named, ...links].filter((file) => !isInside(root, file))];
}
