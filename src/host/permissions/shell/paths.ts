import fs from 'node:fs';
import path from 'node:path';
import type { ShellLine } from '../../../lib/bash/analyze.ts';
import { programOf } from '../../../lib/bash/launchers.ts';
import type { ShellWord } from '../../../lib/bash/words.ts';
import { resolvePath, statOf } from '../../../lib/files/paths.ts';
import { touch, type TouchedPath } from '../call.ts';

/** Their arguments are text, not files. */
const PRINTERS = /^(echo|printf)$/;
/** Their file arguments change. */
const WRITERS = /^(rm|rmdir|mv|tee|touch|truncate|chmod|chown|shred|unlink|mkdir)$/;
/** What such an option names is a pattern, or is to be left alone. */
const PATTERN_OPTION = /^(--exclude(-dir)?|--ignore(-pattern)?|-i?name|-i?path)(=|$)/;
const MAX_PATHS = 2000;
const MAX_FOLDERS = 8;

/**
 * The files that a line names in its arguments and redirects. It gives a clear refusal where the sandbox would give
 * an obscure one, and a first defence where there is no sandbox. A program may still open files that it does not name.
 */
export function pathsIn(line: ShellLine, start: string, home: string): TouchedPath[] {
  const folders = [start];
  const named: { word: ShellWord; writes: boolean }[] = line.redirects.map(({ target, writes }) => ({
    word: target,
    writes,
  }));
  const spell = ({ value }: ShellWord): string =>
    value.replace(/^(--?[\w-]+=|[io]f=|@)/, '').replace(/^\$\{?HOME\b\}?/, '~');

  for (const [first, ...args] of line.reached) {
    const program = programOf(first);
    if (program === 'cd' && folders.length < MAX_FOLDERS) {
      folders.push(resolvePath(args[0] === undefined ? '~' : spell(args[0]), { cwd: folders.at(-1) ?? start, home }));
    }
    if (PRINTERS.test(program)) continue;
    const editsInPlace = program === 'sed' && args.some(({ value }) => /^(-\w*i|--in-place)/.test(value));
    for (const [at, word] of args.entries()) {
      const previous = args[at - 1]?.value ?? '';
      if (PATTERN_OPTION.test(word.value) || (PATTERN_OPTION.test(previous) && !previous.includes('='))) continue;
      const isDestination = /^(cp|ln|install)$/.test(program) && at === args.length - 1;
      named.push({ word, writes: WRITERS.test(program) || editsInPlace || isDestination });
    }
  }

  return named.slice(0, MAX_PATHS).flatMap(({ word, writes }) =>
    folders.flatMap((cwd) => {
      const file = resolvePath(spell(word), { cwd, home });
      const files = word.dynamic ? expand(file) : [file];
      // A word that names nothing is a pattern or a message, unless the command would create it.
      return files.filter((other) => writes || statOf(other)).map((other) => touch(other, writes, { cwd, home }));
    }),
  );
}

/** Only patterns in the last part are tried, so that no decision walks a tree. */
function expand(file: string): string[] {
  const cwd = path.dirname(file);
  const pattern = path.basename(file);
  if (!/[*?[]/.test(pattern) || /\*\*|[{$`]/.test(pattern)) return [file];
  return fs
    .globSync(pattern, { cwd })
    .slice(0, MAX_PATHS)
    .map((name) => path.join(cwd, name));
}
