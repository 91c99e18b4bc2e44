// What a shell line does to files, as far as its text tells. A program may still write files that it does not name.
import fs from 'node:fs';
import path from 'node:path';
import { analyzeShell } from '../../../lib/bash/analyze.ts';
import { programOf } from '../../../lib/bash/launchers.ts';
import {
  afterGitOptions,
  editsInPlace,
  gitOnlyReads,
  onlyReads,
  onlyTests,
  writesFile,
} from '../../../lib/bash/readers.ts';
import type { ShellWord } from '../../../lib/bash/words.ts';
import { entriesIn } from '../../../lib/files/disk.ts';
import { realPath, resolvePath, statOf } from '../../../lib/files/paths.ts';

/** A path whose content a line deletes or overwrites. */
export interface ShellTarget {
  path: string;
  /** `git clean` spares what is tracked, and without `-x` also what is ignored. */
  spares?: 'tracked' | 'tracked and ignored';
}

export interface ShellEffects {
  onlyReads: boolean;
  onlyTests: boolean;
  writes: string[];
  destroys: ShellTarget[];
  runsGit: boolean;
  pushes: boolean;
}

interface ShellPosition {
  cwd: string;
  home: string;
}

const MAX_PATHS = 2000;
const MAX_FOLDERS = 8;

export function effectsOf(source: string, start: ShellPosition): ShellEffects {
  const line = analyzeShell(source);
  const effects: ShellEffects = {
    onlyReads: onlyReads(line),
    onlyTests: onlyTests(line),
    writes: [],
    destroys: [],
    runsGit: false,
    pushes: false,
  };
  /** Where the command at hand may run, and where any may. */
  let folders = [start.cwd];
  const visited = new Set(folders);
  const pathsOf = (words: ShellWord[]): string[] =>
    folders.flatMap((cwd) => words.flatMap((word) => expand(word, { ...start, cwd })));
  const note = (paths: string[], destroys: boolean): void => {
    effects.writes.push(...paths);
    if (destroys) effects.destroys.push(...paths.map((file) => ({ path: file })));
  };

  for (const [first, ...args] of line.reached) {
    const program = programOf(first);
    const has = (option: RegExp): boolean => args.some(({ value }) => option.test(value));
    const operands = operandsOf(args);
    const named = (): string[] => pathsOf(operands);
    if (program === 'cd') {
      const entered = named().map(realPath);
      for (const folder of entered) visited.add(folder);
      // A `cd` in a subshell does not last.
      folders = (entered.length === 0 || source.includes('(') ? [...visited] : entered).slice(-MAX_FOLDERS);
    } else if (/^(rm|unlink)$/.test(program)) note(named(), true);
    else if (/^(shred|truncate|tee)$/.test(program)) note(named().map(realPath), !has(/^(-a|--append)$/));
    else if (/^(touch|mkdir|rmdir|chmod)$/.test(program)) note(named().map(realPath), false);
    else if (program === 'sed' && editsInPlace(args)) note(named().filter(isFile), true);
    else if (program === 'dd') note(pathsOf(args.filter(({ value }) => value.startsWith('of=')).map(valueOf)), true);
    else if (/^(cp|mv|ln|install)$/.test(program)) {
      const isTargetFirst = has(/^(-t|--target-directory)$/);
      const sources = isTargetFirst ? operands.slice(1) : operands.slice(0, -1);
      const targets = pathsOf(isTargetFirst ? operands.slice(0, 1) : operands.slice(-1));
      if (program === 'mv') note(pathsOf(sources), false);
      const isOntoTarget = has(/^(-[a-z]*T[a-z]*|--no-target-directory)$/);
      // `cp -r a/. b` copies what is in the folder.
      const from = sources.flatMap((word) =>
        isOntoTarget || /(^|\/)\.\/?$/.test(word.value) ? pathsOf([word]).flatMap(childrenOf) : pathsOf([word]),
      );
      for (const { source, destination } of targets.flatMap((target) => transfersTo(target, from))) {
        const file = program === 'cp' ? realPath(destination) : destination;
        note([file], false);
        if (has(/^(-[a-zA-Z]*n[a-zA-Z]*|--no-clobber)$/) && program !== 'ln') continue;
        for (const replaced of replacedBy(source, file)) effects.destroys.push({ path: replaced });
      }
    } else if (program === 'git') {
      const [verb, ...rest] = afterGitOptions(args);
      const flags = rest.map(({ value }) => value).filter((value) => /^(-[a-z]+|--dry-run)$/i.test(value));
      effects.runsGit ||= !gitOnlyReads(args);
      effects.pushes ||= verb?.value === 'push';
      if (verb?.value === 'rm') note(pathsOf(operandsOf(rest)), false);
      if (verb?.value !== 'clean' || flags.some((flag) => flag.includes('n'))) continue;
      const spares = flags.some((flag) => /x/i.test(flag)) ? 'tracked' : 'tracked and ignored';
      const cleaned = operandsOf(rest).length > 0 && !has(/^(-e|--exclude)$/) ? pathsOf(operandsOf(rest)) : folders;
      effects.destroys.push(...cleaned.map((file): ShellTarget => ({ path: file, spares })));
    }
  }
  folders = [...visited].slice(-MAX_FOLDERS);
  for (const { target } of line.redirects.filter(writesFile)) {
    const appends = source.split(target.text).every((part, at, all) => at === all.length - 1 || />>\s*$/.test(part));
    note(pathsOf([target]).map(realPath), !appends);
  }
  return effects;
}

function operandsOf(args: ShellWord[]): ShellWord[] {
  const end = args.findIndex(({ value }) => value === '--');
  return args.filter(({ value }, at) => (end !== -1 && at > end) || !value.startsWith('-'));
}

function valueOf(word: ShellWord): ShellWord {
  return { ...word, value: word.value.slice(word.value.indexOf('=') + 1) };
}

function isFile(file: string): boolean {
  return statOf(file)?.isFile() === true;
}

function childrenOf(folder: string): string[] {
  return entriesIn(folder).map(({ name }) => path.join(folder, name));
}

function transfersTo(target: string, sources: string[]): { source?: string; destination: string }[] {
  if (!statOf(target)?.isDirectory()) return [{ destination: target }];
  return sources.map((source) => ({ source, destination: path.join(realPath(target), path.basename(source)) }));
}

/** A folder that is copied onto another replaces the files that both have. */
function replacedBy(source: string | undefined, destination: string): string[] {
  const stats = statOf(destination);
  if (!stats?.isDirectory() || source === undefined) return stats?.isFile() ? [destination] : [];
  return entriesIn(source).flatMap((entry) =>
    replacedBy(entry.isDirectory() ? path.join(source, entry.name) : undefined, path.join(destination, entry.name)),
  );
}

/** The paths that a word stands for, with the links in their folders followed. None if that takes a variable. */
function expand({ value, dynamic }: ShellWord, place: ShellPosition): string[] {
  const written = dynamic ? value.replace(/^\$\{?HOME\b\}?/, '~').replace(/^\$\{?PWD\b\}?/, '.') : value;
  if (written === '' || (dynamic && /[$`]/.test(written))) return [];
  // Without globstar, bash takes `**` for `*`.
  const pattern = written.replace(/^~(?=\/)/, place.home).replaceAll(/\*+/g, '*');
  const names = dynamic && /[*?[{]/.test(written) ? fs.globSync(pattern, { cwd: place.cwd }) : [written];
  // So many are as good as their folder.
  return (names.length > MAX_PATHS ? [pattern.replace(/[^/]*[*?[{].*/s, './')] : names).map((name) => {
    const file = resolvePath(name, place);
    return name.endsWith('/') ? realPath(file) : path.join(realPath(path.dirname(file)), path.basename(file));
  });
}
