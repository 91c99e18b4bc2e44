import fs from 'node:fs';
import path from 'node:path';
import type { Workspace } from '../../sdk/index.ts';
import { isInside, realPath, resolvePath, statOf } from '../../sdk/paths.ts';

const textOf = (file: string): string => (statOf(file)?.isFile() ? fs.readFileSync(file, 'utf8') : '');

/** Git's hooks and config, and what stands in for them in the workspace: `.husky`, or a script that a hook links to. */
export function gitFiles({ root, home }: Workspace): string[] {
  // In a worktree `.git` is a file, and names a folder two levels inside the one that holds the config.
  const linked = /^gitdir: (.+)/.exec(textOf(path.join(root, '.git')))?.[1] ?? '.git';
  const gitDir = path.resolve(root, linked.replace(/\/worktrees\/[^/]+$/, ''));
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
