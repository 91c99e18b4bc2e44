// Finds the paths that a command or its output names.
import { resolvePath } from '../../lib/files/paths.ts';

const MAX_MENTIONS = 100;
const MAX_PATH_CHARS = 500;
const CHANGE_OF_FOLDER = /\b(?:cd|pushd) +(?:"([^"\n]{1,500})"|'([^'\n]{1,500})'|([^\s;&|)]{1,500}))/g;

export function foldersChangedTo(text: string): string[] {
  return Array.from(text.matchAll(CHANGE_OF_FOLDER).take(MAX_MENTIONS), (match) => match.slice(1).join(''));
}

/** The ways to read each path that ends with a match of `ending`. */
export function pathsEndingIn(text: string, ending: RegExp): string[] {
  return [...text.matchAll(ending).take(MAX_MENTIONS)].flatMap(({ 0: found, index }) => {
    const before = text.slice(Math.max(0, index - MAX_PATH_CHARS), index + found.length);
    // A path may hold spaces, so it starts after a blank, or else after a quote or with its line.
    return [before.split(/[\s"'`=<>(]/), before.split(/["'\n]/)].map((parts) => parts.at(-1) ?? '');
  });
}

/** A relative path starts from any of `starts`. */
export function resolveAll(paths: string[], starts: string[], home: string): string[] {
  const expanded = [...new Set(paths)].map((written) => written.replace(/\$\{?HOME\}?/, '~'));
  return [...new Set([...new Set(starts)].flatMap((cwd) => expanded.map((file) => resolvePath(file, { cwd, home }))))];
}
