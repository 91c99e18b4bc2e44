import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { visibleUnder } from '../../../lib/files/visible.ts';
import type { ToolContext } from '../../../sdk/index.ts';
import { locate, notFound, pathFrom, requireRegular } from '../files/locate.ts';
import { ignoreFlags } from './ignoring.ts';

/** The files that a search covers. */
export interface SearchScope {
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

export async function scopeOf({ path: given, globs, type }: ScopeInput, context: ToolContext): Promise<SearchScope> {
  const located = locate(given || '.', context);
  const { file: target, name, stats } = located;
  if (!stats) throw await notFound(located, context);
  if (!stats.isDirectory()) requireRegular(name, stats);
  // ripgrep is told to pass over what it cannot read, which here would look like no match.
  fs.accessSync(target, fs.constants.R_OK);
  const isVisible = visibleUnder(target, context.hiddenPaths);
  if (stats.isFile()) return { target, isFile: true, args: [], includes: isVisible };

  const args = ['--hidden', '--glob=!.{git,hg,svn,jj}', ...(type ? [`--type=${type}`] : nameFilter(globs))];
  args.push(...(await ignoreFlags(target, context.root)));
  const matches = globMatcher(globs, target, name);
  return { target, isFile: false, args, includes: (file) => matches(file) && isVisible(file) };
}

const isExclusion = (glob: string): boolean => /^!(?!\()/.test(glob);

/** Globs are matched here, because ripgrep's --glob overrides .gitignore. */
function globMatcher(globs: string[], folder: string, folderName: string): (file: string) => boolean {
  const spellings = (glob: string): string[] => {
    // A glob may repeat the folder that is searched, as `src/*.ts` does in `src`.
    const repeated = [folder, folderName].map((start) => `${start}/`).find((start) => glob.startsWith(start));
    const anchored = [glob.includes('/') ? glob : `**/${glob}`, ...(repeated ? [glob.slice(repeated.length)] : [])];
    return anchored.flatMap((each) => [
      each,
      // Brackets and parentheses are also plain characters in the folder names of web frameworks.
      each.replaceAll(/(?<!\\)[()[\]]/g, '\\$&'),
      // To picomatch, `*.{ts}` and `*.{ts, js}` have their braces and their space in the name.
      each.replaceAll(/\{(\w+)\}|(?<=,) /g, '$1'),
    ]);
  };
  const wanted = globs.filter((glob) => !isExclusion(glob)).flatMap(spellings);
  const unwanted = globs.filter(isExclusion).flatMap((glob) => spellings(glob.slice(1).replace(/\/$/, '')));
  const [isWanted, isUnwanted] = [anyOf(wanted), anyOf(unwanted.flatMap((glob) => [glob, `${glob}/**`]))];
  return (file) => {
    const name = pathFrom(file, folder);
    return (wanted.length === 0 || isWanted(name)) && !isUnwanted(name);
  };
}

/** Bare expressions, since picomatch's own matcher takes several times as long for each file. */
function anyOf(globs: string[]): (name: string) => boolean {
  const expressions = [...new Set(globs)]
    .filter(Boolean)
    .map((glob) => picomatch.makeRe(glob, { dot: true, flags: 's' }));
  return (name) => expressions.some((expression) => expression.test(name));
}

/** Spares ripgrep the files whose names cannot match. A file type, unlike a glob, yields to .gitignore. */
function nameFilter(globs: string[]): string[] {
  const names = globs.filter((glob) => !isExclusion(glob)).map((glob) => path.posix.basename(glob));
  const arePlain = names.every((name) => /^(?:[\w.-]|\*(?!\*)|\{[\w.-]+(?:,[\w.-]+)+\})+$/.test(name));
  return names.length > 0 && arePlain ? [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted'] : [];
}
