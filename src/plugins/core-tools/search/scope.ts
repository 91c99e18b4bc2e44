import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import type { ToolContext } from '../../../sdk/index.ts';
import { locate, notFound, pathFrom, requireRegular } from '../files/locate.ts';
import { visibleUnder } from '../files/visible.ts';

/** The files that a search covers. */
export interface Scope {
  /** A real path. ripgrep follows no links beneath it, so each result is a real path too. */
  target: string;
  isFile: boolean;
  /** What ripgrep needs to walk the target. */
  args: string[];
  /** Whether a file that ripgrep found belongs in the result. */
  includes(file: string): boolean;
}

interface ScopeInput {
  path?: string;
  globs: string[];
  type?: string;
}

export async function scopeOf({ path: given, globs, type }: ScopeInput, context: ToolContext): Promise<Scope> {
  const located = locate(given || '.', context);
  const { file: target, name, stats } = located;
  if (!stats) throw await notFound(located, context);
  if (!stats.isDirectory()) requireRegular(name, stats);
  const isVisible = visibleUnder(target, context);
  if (stats.isFile()) return { target, isFile: true, args: [], includes: isVisible };

  const args = ['--hidden', '--glob=!.{git,hg,svn,jj}', ...(type ? [`--type=${type}`] : nameFilter(globs))];
  // In a repository this flag would also apply the .gitignore files above its root.
  if (!isInRepository(target)) args.push('--no-require-git');
  const matches = globMatcher(globs, target.startsWith(context.cwd + path.sep) ? [target, context.cwd] : [target]);
  return { target, isFile: false, args, includes: (file) => matches(file) && isVisible(file) };
}

/** Globs are matched here, because ripgrep's --glob overrides .gitignore. They may start from any of `folders`. */
function globMatcher(globs: string[], folders: string[]): (file: string) => boolean {
  const anyOf = (patterns: string[]): ((file: string) => boolean) => {
    if (patterns.length === 0) return () => false;
    // Brackets and parentheses are also plain characters in the folder names of web frameworks.
    const spellings = patterns.flatMap((glob) => [glob, glob.replaceAll(/(?<!\\)[()[\]]/g, '\\$&')]);
    const anchored = [...new Set(spellings)].map((glob) => (glob.includes('/') ? glob : `**/${glob}`));
    const isRelativeMatch = picomatch(
      anchored.filter((glob) => !path.isAbsolute(glob)),
      { dot: true },
    );
    const isAbsoluteMatch = picomatch(
      anchored.filter((glob) => path.isAbsolute(glob)),
      { dot: true },
    );
    return (file) => isAbsoluteMatch(file) || folders.some((folder) => isRelativeMatch(pathFrom(file, folder)));
  };
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const isWanted = wanted.length === 0 ? () => true : anyOf(wanted);
  const unwanted = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1).replace(/\/$/, ''));
  const isUnwanted = anyOf(unwanted.flatMap((glob) => [glob, `${glob.includes('/') ? '' : '**/'}${glob}/**`]));
  return (file) => isWanted(file) && !isUnwanted(file);
}

/** Spares ripgrep the files whose names cannot match. A file type, unlike a glob, yields to .gitignore. */
function nameFilter(globs: string[]): string[] {
  const names = globs.filter((glob) => !glob.startsWith('!')).map((glob) => path.posix.basename(glob));
  const arePlain = names.every((name) => /^(?:[\w.?-]|\*(?!\*)|\{[\w.-]+(?:,[\w.-]+)+\})+$/.test(name));
  return names.length > 0 && arePlain ? [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted'] : [];
}

function isInRepository(folder: string): boolean {
  const parent = path.dirname(folder);
  return fs.existsSync(path.join(folder, '.git')) || (parent !== folder && isInRepository(parent));
}
