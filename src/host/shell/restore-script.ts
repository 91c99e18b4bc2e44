import { shellQuote } from '../../lib/bash/quote.ts';
import { SYSTEM_PATH } from '../processes/programs.ts';
import type { Change } from './declarations.ts';
import { poolOf } from './kept-declarations.ts';
import type { Profile, ProfileVariable } from './profile.ts';

const WORD = /[^ \t\n;&|()<>'"`$\\=]+/g;
const VARIABLE_NAME = /[A-Za-z_]\w*/g;
/** The start of a name that is completed at run time, as in `__sdk_"$command"`. */
const NAME_START = /(?<![\w-])[\w-]{3,}(?="?\$)/g;
const SOURCES_FILE = /(^|[\n;&|({]|\b(then|do|else) )[ \t]*(source|\.)[ \t]/;
const DEFINED_FUNCTION = /(?<![^\s;&|({])[\w.:-]+(?=[ \t]*\([ \t]*\))/g;
const EXTENDED_GLOB = /[?*+@!]\(/;

/**
 * Gives a fresh bash what earlier commands left, and the person's variables. Of aliases and functions it has only the ones
 * that the command names, directly or through another, since reading them all can take longer than the command.
 * Like a declaration, it has a character for each byte.
 */
export function restoreScript(command: string, kept: ReadonlyMap<string, Change>, profile: Profile): string {
  const keptFunctions = new Map(
    [...kept.values()].filter(({ kind }) => kind === 'function').map((change) => [change.name, change]),
  );
  const always = [...kept.values()].filter((change) => poolOf(change) === 'variable');
  const personal = (name: string): string | undefined =>
    keptFunctions.has(name) ? undefined : profile.functions.get(name);
  const names = namesUsedBy(command, [...keptFunctions.keys(), ...profile.functions.keys()], (name) => [
    keptFunctions.get(name)?.after?.script ?? personal(name),
    profile.aliases.get(name),
  ]);
  const personalTexts = names.flatMap((name) => [personal(name) ?? [], profile.aliases.get(name) ?? []].flat());
  const named = new Set(personalTexts.flatMap((text) => text.match(VARIABLE_NAME) ?? []));
  const variables = [...profile.variables].filter(([name, { isExported }]) => isExported || named.has(name));
  // With the alias `g=git`, bash would read `g() { git log; }` as a function named git.
  const redefined = new Set(command.match(DEFINED_FUNCTION));
  const aliased = names.filter((name) => !redefined.has(name));
  const script = [
    ...variables.map(([name, variable]) => asBytes(defineVariable(name, variable))),
    ...[...new Set([...always, ...names.flatMap((name) => keptFunctions.get(name) ?? [])])].map(redo),
    ...names.flatMap((name) => defineFunction(name, personal(name))).map(asBytes),
    // Last, because bash expands aliases in the functions that it reads after them.
    ...aliased.flatMap((name) => defineAlias(name, profile.aliases.get(name))).map(asBytes),
  ].join('\n');
  return EXTENDED_GLOB.test(script) ? `shopt -s extglob\n${script}` : script;
}

/** The names with a definition that a command leads to. A file that it sources may call any function that is not private. */
function namesUsedBy(
  command: string,
  functions: string[],
  textsOf: (name: string) => (string | undefined)[],
): string[] {
  const namesIn = (text: string): string[] => {
    const starts = [...new Set(text.match(NAME_START))];
    return [
      ...(text.match(WORD) ?? []),
      ...starts.flatMap((start) => functions.filter((name) => name.startsWith(start))),
    ];
  };
  const queue = new Set(namesIn(command));
  if (SOURCES_FILE.test(command)) for (const name of functions) if (!name.startsWith('_')) queue.add(name);
  const used: string[] = [];
  for (const name of queue) {
    const texts = textsOf(name).filter((text) => text !== undefined);
    if (texts.length > 0) used.push(name);
    for (const next of texts.flatMap(namesIn)) queue.add(next);
  }
  return used;
}

/** Each has an `eval` of its own, so that one which bash cannot read costs no other. */
function redo({ kind, name, after }: Change): string {
  const forget = `builtin unset ${kind === 'function' ? '-f' : '-v'} ${shellQuote(name)}`;
  return after ? `${forget}; builtin eval ${shellQuote(after.script)}` : forget;
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function defineVariable(name: string, { value, isExported }: ProfileVariable): string {
  return `[[ \${${name}+set} ]] || ${isExported ? 'export ' : ''}${name}=${shellQuote(value)}`;
}

/** It may stand for a program outside the system's folders, as those of conda and pyenv do. */
function defineFunction(name: string, text: string | undefined): string[] {
  if (text === undefined) return [];
  return [`PATH=${SYSTEM_PATH} builtin type -- ${shellQuote(name)} || builtin eval ${shellQuote(text)}`];
}

/** It never stands for another command, so `rm='rm -i'` and `cat=bat` change nothing. */
function defineAlias(name: string, text: string | undefined): string[] {
  if (text === undefined) return [];
  return [
    `builtin type -- ${shellQuote(name)} || { shopt -s expand_aliases; alias -- ${shellQuote(`${name}=${text}`)}; }`,
  ];
}
