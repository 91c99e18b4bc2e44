import { analyzeShell, type ShellLine } from '../../../lib/bash/analyze.ts';
import type { ShellDefinitions } from '../contract.ts';
import { typedText } from './match.ts';

/** A longer function counts as a script: nvm has a `curl` and an `rm -rf` in it, which most of its uses never reach. */
const LONGEST_WRAPPER = 500;
const MAX_EXPANSIONS = 200;
const ALL_ARGUMENTS = /"\$(?:[@*]|\{[@*]\})"|\$(?:[@*]|\{[@*]\})/g;

export interface Expansion {
  line: ShellLine;
  /** It is from a function, whose text shows only a part of what it does. */
  isPartial: boolean;
}

/** What the aliases and short functions in a line stand for, with their arguments, and so on for those in them. */
export function expansionsOf(first: ShellLine, { aliases, functions }: ShellDefinitions): Expansion[] {
  const queue = [{ line: first, isPartial: false, through: new Set<string>() }];
  for (const { line, isPartial, through } of queue) {
    for (const [program, ...args] of line.reached) {
      if (program === undefined || through.has(program.value)) continue;
      const [alias, body] = [aliases.get(program.text), functions.get(program.value)];
      const add = (text: string, partial: boolean): void =>
        void queue.push({ line: analyzeShell(text), isPartial: partial, through: new Set(through).add(program.value) });
      if (alias !== undefined) add(`${alias} ${typedText(args)}`, isPartial);
      if (body !== undefined && body.length <= LONGEST_WRAPPER)
        add(
          body.replaceAll(ALL_ARGUMENTS, () => typedText(args)),
          true,
        );
      if (queue.length > MAX_EXPANSIONS)
        return [...queue.slice(1), { line: { ...first, opaque: true }, isPartial: false }];
    }
  }
  return queue.slice(1);
}
