import type { ShellLine } from '../../../lib/bash/analyze.ts';
import { programOf } from '../../../lib/bash/launchers.ts';
import { plainWord, type ShellWord } from '../../../lib/bash/words.ts';
import { plainSpelling } from '../../../lib/files/lookalikes.ts';
import { matchesWildcard, piecesOf } from '../wildcard.ts';

/** How many of a program's own options may stand before its subcommand. */
const MAX_LEADING_OPTIONS = 8;
const QUOTED_FOLDER = /^"[^"@]*(\/[\w.-]+"|"(\/[\w.-]+)+)$/;

/** A specifier as plain wildcards. `npm test:*` covers `npm test:unit`, `npm test *` and `npm test` alone. */
function patternsOf(specifier: string): string[] {
  const spaced = specifier.replace(/:\*$/, ' *').replaceAll(/[ \t]+/g, ' ');
  return [...new Set([specifier, spaced, spaced.replace(/ \*$/, '')])];
}

export const typedText = (words: ShellWord[]): string => words.map(({ text }) => text).join(' ');
const valueText = (words: ShellWord[]): string => words.map(({ value }) => value).join(' ');

/** Whether a specifier surely covers a command. Quotes make no difference unless they change where words end. */
export function surelyMatches(specifier: string, words: ShellWord[]): boolean {
  const unquoted = words.map((word) => (word.dynamic || !/^\S+$/.test(word.value) ? word.text : word.value)).join(' ');
  return patternsOf(specifier).some(
    (pattern) => matchesWildcard(pattern, typedText(words)) || matchesWildcard(pattern, unquoted),
  );
}

/** Whether a line runs a command that a deny or ask rule's specifier covers, under any spelling of it. */
export function couldRun(line: ShellLine, specifier: string): 'yes' | 'maybe' | 'no' {
  const patterns = patternsOf(plainSpelling(specifier));
  const matches = (text: string): boolean => patterns.some((pattern) => matchesWildcard(pattern, plainSpelling(text)));
  const readings = line.reached.flatMap(spellingsOf);
  if ([...line.commands, ...readings].some((words) => matches(typedText(words)) || matches(valueText(words))))
    return 'yes';
  if (/[|;&<>]/.test(specifier)) return holdsSequence(line.source, patterns) ? 'yes' : 'no';
  return line.opaque || readings.some((words) => mayMatch(patterns, words)) ? 'maybe' : 'no';
}

/** A rule such as `curl * | sh` spans several commands, which may stand among others and be spaced in any way. */
function holdsSequence(source: string, patterns: string[]): boolean {
  const tighten = (text: string): string => text.replaceAll(/[^\S\n]+/g, ' ').replaceAll(/ ?([|;&<>\n]) ?/g, '$1');
  const separated = (text: string): string => `;${tighten(text.trim()).replaceAll(/&&|\|\||\n/g, ';')};`;
  const line = separated(source);
  return patterns.some((pattern) => matchesWildcard(`*${separated(pattern)}*`, line));
}

/** `/bin/git -C dir push` is also `git -C dir push` and `git push`. */
function spellingsOf(words: ShellWord[]): ShellWord[][] {
  const [first, ...args] = words;
  if (first === undefined) return [];
  // In `"$venv/bin/python"` the folder is unknown, but the program is not.
  if (first.dynamic && !QUOTED_FOLDER.test(first.text)) return [words];
  const program = plainWord(programOf(first));
  const spellings = [...(first.dynamic ? [] : [words]), [program, ...args]];
  const isOption = (at: number): boolean => args[at]?.value.startsWith('-') === true;
  for (let at = 0; at < MAX_LEADING_OPTIONS && (isOption(at) || isOption(at - 1)); at++) {
    if (at + 1 < args.length && !isOption(at + 1) && !args[at + 1]?.dynamic)
      spellings.push([program, ...args.slice(at + 1)]);
  }
  return spellings;
}

/** Whether the expansions in a command could turn it into one that a pattern matches. */
function mayMatch(patterns: string[], words: ShellWord[]): boolean {
  const at = words.findIndex(({ dynamic }) => dynamic);
  if (at === -1) return false;
  // The start of a program's path says nothing about its name.
  if (at === 0) return true;
  const before = valueText(words.slice(0, at));
  const known = `${before} ${words[at]?.known}`;
  return patterns.some((pattern) => {
    const [start = '', ...rest] = piecesOf(pattern);
    return start === before || start.startsWith(known) || (rest.length > 0 && known.startsWith(start));
  });
}
