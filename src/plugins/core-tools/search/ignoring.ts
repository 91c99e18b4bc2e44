import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../../lib/files/paths.ts';

/** How ripgrep is to apply the .gitignore files in a search of `folder`. */
export async function ignoreFlags(folder: string, root: string): Promise<string[]> {
  const chain = upToRepository(folder);
  // In a repository this flag would also apply the .gitignore files above its root.
  const flags = isRepository(chain.at(-1) ?? folder) ? [] : ['--no-require-git'];
  if (isRepository(folder)) return flags;
  // Whoever names an ignored folder wants what is in it, so the rules that hide it are lifted.
  // A project keeps its own rules, but is not hidden by those above it, such as the `*` in a home of dotfiles.
  for (const owner of folder === root ? chain.slice(1) : chain) {
    if (await hidesContents(owner, folder))
      return [...flags, owner === folder ? '--no-ignore-vcs' : '--no-ignore-parent'];
  }
  return flags;
}

function upToRepository(folder: string): string[] {
  const parent = path.dirname(folder);
  return isRepository(folder) || parent === folder ? [folder] : [folder, ...upToRepository(parent)];
}

function isRepository(folder: string): boolean {
  return fs.existsSync(path.join(folder, '.git'));
}

/** Whether the .gitignore in `owner` would hide any new subfolder of `folder`, as `build`, `build/*` and `*` do. */
async function hidesContents(owner: string, folder: string): Promise<boolean> {
  const file = path.join(owner, '.gitignore');
  if (!statOf(file)?.isFile()) return false;
  // ripgrep too passes over one that it cannot read.
  const text = await fs.promises.readFile(file, 'utf8').catch(() => '');
  const { default: ignore } = await import('ignore');
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  return rules.ignores(path.join(path.relative(owner, folder), 'any subfolder/'));
}
