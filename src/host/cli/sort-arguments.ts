import fs from 'node:fs';
import type { CommandClass } from './command-table.ts';
import { UsageError } from './usage-error.ts';

const TOOL_RULE =
  /^(Bash|Read|Edit|Write|Glob|Grep|Task|Agent|Skill|bash|\w+_[\w*-]+|[A-Z][a-z]+[A-Z]\w+|\w+\(.*\))(,\S*)?$/s;

type Flags = CommandClass['flags'];

export interface SortedArguments {
  /** Each with its value, if it takes one. */
  flags: string[];
  words: string[];
}

/**
 * Tells a command line's flags from the words of its prompt, which oclif cannot do: a prompt may start with a dash,
 * and a list may go on over several words, as in `--allowedTools Bash Edit`.
 */
export function sortArguments(argv: readonly string[], declared: Flags): SortedArguments {
  const sorted: SortedArguments = { flags: [], words: [] };
  const rest = [...argv];
  let openList: string | undefined;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return { ...sorted, words: [...sorted.words, ...rest] };
    if (isFlag(word)) {
      const flag = findFlag(word, declared);
      const takesValue = flag?.type === 'option';
      if (takesValue && (rest[0] ?? '--') === '--') throw new UsageError(`${word} needs a value.`);
      sorted.flags.push(word, ...rest.splice(0, takesValue ? 1 : 0));
      // The word after a long flag that is not declared may be meant as its value. The parser refuses both.
      if (flag === undefined && /^--[^=]+$/.test(word)) sorted.flags.push(...rest.splice(0, 1));
      openList = takesValue && flag.multiple ? word : undefined;
    } else if (openList !== undefined && (sorted.words.length > 0 || isListItem(word, openList))) {
      sorted.flags.push(openList, word);
    } else {
      sorted.words.push(word);
      openList = undefined;
    }
  }
  return sorted;
}

/** No flag has a blank in its name. */
function isFlag(word: string): boolean {
  return /^-[^\s=]+(=|$)/.test(word);
}

/** The last of several short flags, as in `-cm`, is the one that may take a value. */
function findFlag(word: string, declared: Flags): Flags[string] | undefined {
  if (!word.startsWith('--')) {
    const flags = Array.from(word.slice(1), (letter) => Object.values(declared).find(({ char }) => char === letter));
    return flags.slice(0, -1).every((flag) => flag?.type === 'boolean') ? flags.at(-1) : undefined;
  }
  const name = word.slice(2);
  return Object.entries(declared).find(([own, { aliases = [] }]) => own === name || aliases.includes(name))?.[1];
}

/** Before the prompt has begun, a word goes on with a list only if it looks like one of its items. */
function isListItem(word: string, flag: string): boolean {
  return /tools$/i.test(flag) ? TOOL_RULE.test(word) : word.startsWith('{"') || fs.existsSync(word);
}
