import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readBytes } from '../../../sdk/files/disk.ts';

/** Left out even where no .gitignore says so. */
const ALWAYS = ['node_modules/', '.venv/', '__pycache__/'];

/** Tells whether git would ignore a path, given from the root, whose parent it does not ignore. */
export function ignoreRules(root: string): (name: string, isFolder: boolean) => boolean {
  const rules = new Map<string, Ignore | undefined>();

  function rulesOf(folder: string): Ignore | undefined {
    if (!rules.has(folder)) {
      const general = folder === '.' ? [...ALWAYS, textOf(path.join(root, '.git/info/exclude'))] : [];
      const text = [...general, textOf(path.join(root, folder, '.gitignore'))].join('\n');
      rules.set(folder, text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined);
    }
    return rules.get(folder);
  }

  return (name, isFolder) => {
    // The nearest file with an opinion decides.
    for (let folder = path.dirname(name); ; folder = path.dirname(folder)) {
      const below = folder === '.' ? name : name.slice(folder.length + 1);
      const verdict = rulesOf(folder)?.test(isFolder ? `${below}/` : below);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder === '.') return false;
    }
  };
}

function textOf(file: string): string {
  try {
    return new TextDecoder().decode(readBytes(file));
  } catch {
    return '';
  }
}
