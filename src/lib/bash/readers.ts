// Which commands only print what is there. It is a guess from their names, so no permission may rest on it.
import { analyzeShell } from './analyze.ts';
import { programOf } from './launchers.ts';
import type { ShellWord } from './words.ts';

const setOf = (names: string): Set<string> => new Set(names.split(' '));

const READERS = setOf(
  'grep egrep fgrep rg ag sed awk gawk cut sort uniq tr nl tac paste column jq diff ls find fd tree du od xxd hexdump strings zcat wc stat file',
);
/** With no file to read, these only pass on what the command before them printed. */
const PAGERS = setOf('cat head tail less more bat');
const GIT_READERS = setOf('show diff log blame grep status ls-files ls-tree cat-file rev-parse');
const HELPERS = setOf('cd echo printf true pwd xargs [ test');
const WRITING_OPTIONS: Record<string, RegExp> = {
  sed: /^(-[a-zA-Z]*i|--in-place)/,
  gawk: /^inplace$/,
  awk: /^inplace$/,
  sort: /^(-[a-zA-Z]*o|--output)/,
  find: /^-(delete|fprint)/,
  fd: /^(-[xX]|--exec)/,
  git: /^--output/,
};

/** `reader` prints files or data. A `helper` prints next to nothing of its own. */
export function roleOf([first, ...rest]: ShellWord[]): 'reader' | 'helper' | 'program' {
  const program = programOf(first);
  const args = rest.map(({ value }) => value);
  if (Object.hasOwn(WRITING_OPTIONS, program) && args.some((arg) => WRITING_OPTIONS[program]?.test(arg)))
    return 'program';
  if (PAGERS.has(program)) return args.some((arg) => !/^(-|\+?\d+$)/.test(arg)) ? 'reader' : 'helper';
  const action = args.find((arg, at) => !arg.startsWith('-') && !/^-[Cc]$/.test(args[at - 1] ?? ''));
  if (READERS.has(program) || (program === 'git' && GIT_READERS.has(action ?? ''))) return 'reader';
  return HELPERS.has(program) ? 'helper' : 'program';
}

export function onlyReads(line: string): boolean {
  const { reached, redirects, opaque } = analyzeShell(line);
  if (opaque || redirects.some(({ target, writes }) => writes && target.value !== '/dev/null')) return false;
  const roles = reached.map(roleOf);
  return roles.includes('reader') && !roles.includes('program');
}
