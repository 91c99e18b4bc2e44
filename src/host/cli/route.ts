import { nearest } from '../../lib/text/nearest.ts';
import { UsageError } from './usage-error.ts';

export type Route =
  | { help: true; id: string | undefined }
  /** `isImplied` when nothing named the command. */
  | { help: false; id: string; argv: string[]; isImplied?: boolean };

/** The flags that choose a command. `--bg` comes first, so that it may be combined with `-p`. */
const FLAG_COMMANDS: [flag: string, id: string][] = [
  ['--bg', 'bg'],
  ['-p', 'prompt'],
  ['--print', 'prompt'],
];

/** The flags whose value is optional, each with what cannot be its value: a flag, or for a name also a sentence. */
const NOT_A_VALUE = new Map([
  ['--resume', /^-/],
  ['-r', /^-/],
  ['--worktree', /^-|\s/],
  ['-w', /^-|\s/],
]);

/** Chooses the command for a command line. A lone word is a command or a typo, and never a paid prompt. */
export function route(typed: string[], ids: string[]): Route {
  const argv = fillOptionalValues(splitShortFlags(typed));
  if (argv[0] === 'help')
    return argv.length === 1 ? { help: true, id: undefined } : route([...argv.slice(1), '--help'], ids);
  const beforeDashes = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  const help = beforeDashes.includes('--help') || beforeDashes.includes('-h');
  const [first = '', second = ''] = argv;
  const pasted = beforeDashes.find((word) => /^[–—]-?[a-z][\w-]*$/i.test(word));
  if (pasted !== undefined) throw new UsageError(`${pasted} starts with a typographic dash. Type it with - or --.`);
  const subcommands = ids.filter((id) => id.startsWith(`${first}:`)).map((id) => id.slice(first.length + 1));

  if (subcommands.includes(second)) return { help, id: `${first}:${second}`, argv: argv.slice(2) };
  if (subcommands.length > 0 && isWord(second)) throw new UsageError(unknown(second, subcommands, `claw ${first}`));
  if (ids.includes(first)) return { help, id: first, argv: argv.slice(1) };
  if (subcommands.length > 0) return { help: true, id: first };

  const chosen = FLAG_COMMANDS.find(([flag]) => beforeDashes.includes(flag))?.[1];
  if (chosen !== undefined) {
    const rest = beforeDashes.filter((word) => !FLAG_COMMANDS.some(([flag]) => flag === word));
    return { help, id: chosen, argv: [...rest, ...argv.slice(beforeDashes.length)] };
  }
  if (isWord(first)) {
    const topics = [...new Set(ids.map((id) => id.replace(/:.*/, ''))), 'help', '--version'];
    const prompt = isWord(second) ? `"${first} ${second} …"` : first;
    throw new UsageError(`${unknown(first, topics, 'claw')} To send it as a prompt, run: claw -p ${prompt}`);
  }
  return help ? { help, id: undefined } : { help, id: 'chat', argv, isImplied: true };
}

/** `-p` chooses the command, so it is taken out of a group such as `-cp`. */
function splitShortFlags(argv: string[]): string[] {
  const isGroup = (word: string): boolean => /^-(cp|pc?)[mrw]?$/.test(word);
  return mapFlags(argv, (word) => (isGroup(word) ? Array.from(word.slice(1), (letter) => `-${letter}`) : [word]));
}

/** oclif has no flags whose value is optional, so a bare one is given an empty value. */
function fillOptionalValues(argv: string[]): string[] {
  return mapFlags(argv, (word, next = '-') => (NOT_A_VALUE.get(word)?.test(next) ? [word, ''] : [word]));
}

/** Rewrites the words before any `--`. */
function mapFlags(argv: string[], rewrite: (word: string, next: string | undefined) => string[]): string[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return argv.flatMap((word, index) => (index < end ? rewrite(word, argv[index + 1]) : word));
}

export function isWord(text: string): boolean {
  return /^[a-z][\w:-]*$/i.test(text);
}

function unknown(word: string, known: string[], parent: string): string {
  const guess = nearest(word.toLowerCase(), known);
  const next = guess === undefined ? `Run "${parent} --help" to list them.` : `Did you mean "${parent} ${guess}"?`;
  return `"${word}" is not a ${parent} command. ${next}`;
}
