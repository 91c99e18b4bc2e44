import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isInside } from '../../../lib/files/paths.ts';
import { bytesOf } from '../lstat.ts';

/** Tells whether the project's ignore files match a path, or a folder above it. */
export function ignoreRules(root: string): (file: string, isFolder: boolean) => boolean {
  const rules = new Map<string, Ignore | undefined>();
  const verdicts = new Map<string, boolean>();

  function rulesOf(folder: string): Ignore | undefined {
    if (!rules.has(folder)) {
      const names = folder === root ? ['.git/info/exclude', '.gitignore'] : ['.gitignore'];
      const text = names.map((name) => new TextDecoder().decode(bytesOf(path.join(folder, name)))).join('\n');
      rules.set(folder, text.trim() ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined);
    }
    return rules.get(folder);
  }

  function isIgnored(file: string, isFolder: boolean): boolean {
    if (file === root || !isInside(file, root)) return false;
    const parent = path.dirname(file);
    if (!verdicts.has(parent)) verdicts.set(parent, isIgnored(parent, true));
    if (verdicts.get(parent)) return true;
    // The nearest file with an opinion decides.
    for (let folder = parent; ; folder = path.dirname(folder)) {
      const verdict = rulesOf(folder)?.test(path.relative(folder, file) + (isFolder ? '/' : ''));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder === root) return false;
    }
  }

  return isIgnored;
}
