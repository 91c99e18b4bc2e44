import path from 'node:path';
import { plainWord, UNKNOWN_WORD, type ShellWord } from './words.ts';

/** What a command starts in its turn. */
export interface LaunchedCommand {
  /** Each way of reading its arguments as a command. */
  commands?: ShellWord[][];
  /** Text that it runs as shell code. */
  scripts?: ShellWord[];
  /** Whether it runs code that the line does not hold. */
  hidden?: boolean;
}

type Launcher = (args: ShellWord[], values: string[]) => LaunchedCommand;

const FIND_ACTION = /^-(exec|ok)(dir)?$/;
/** A wrapper's own options and operands come well within this. */
const MAX_WRAPPER_WORDS = 16;

/** A program that runs its arguments. The options of each differ, so every likely start of the command is tried. */
function wrapper(args: ShellWord[]): LaunchedCommand {
  const starts = commandStarts(args);
  return { commands: starts.map((at) => args.slice(at)), hidden: starts.includes(MAX_WRAPPER_WORDS) };
}

/** One that takes a file, a folder or a mask before the command. */
function wrapperWithOperand(args: ShellWord[]): LaunchedCommand {
  const { commands = [], hidden } = wrapper(args);
  const later = commands.map((words) => wrapper(words.slice(1)));
  return {
    commands: [...commands, ...later.flatMap((launch) => launch.commands ?? [])],
    hidden: hidden || later.some((launch) => launch.hidden),
  };
}

const shell: Launcher = (args, values) => {
  const option = values.findIndex((value) => /^-[a-z]*c[a-z]*$/.test(value));
  const isOption = (at: number): boolean =>
    /^[-+]/.test(values[at] ?? '') || /^[-+]\w*[oO]$/.test(values[at - 1] ?? '');
  const operand = args.find((_, at) => at > option && !isOption(at));
  if (option !== -1) return { scripts: operand && [operand] };
  return { hidden: !values.includes('--version') && (values.includes('-s') || !isScriptFile(operand)) };
};

/** It joins its arguments and runs the result. */
const evaluator: Launcher = (args, values) => {
  const start = values.findIndex((value) => !/^(-|[\d.]+$)/.test(value));
  return { scripts: [{ ...plainWord(values.slice(start).join(' ')), dynamic: args.some((word) => word.dynamic) }] };
};

const find: Launcher = (args, values) => {
  const commands: ShellWord[][] = [];
  let open: ShellWord[] | undefined;
  for (const [at, word] of args.entries()) {
    if (word.value === ';' || (word.value === '+' && values[at - 1] === '{}')) open = undefined;
    else if (open !== undefined) open.push(word.value.includes('{}') ? UNKNOWN_WORD : word);
    else if (FIND_ACTION.test(word.value)) commands.push((open = []));
  }
  return { commands };
};

const LAUNCHERS_BY_NAMES: Record<string, Launcher> = {
  'sudo doas nice ionice nohup time timeout stdbuf setsid builtin exec': wrapper,
  'strace ltrace chrt unshare busybox caffeinate npx bunx uvx': wrapper,
  'xargs parallel'(args) {
    const { commands = [], hidden } = wrapper(args);
    return { commands: commands.map((words) => [...words, UNKNOWN_WORD]), hidden };
  },
  command: (args, [option = '']) => (/^-[vV]$/.test(option) ? {} : wrapper(args)),
  env: (args, values) => (values.some((value) => /^(-\w*S|--split)/.test(value)) ? { hidden: true } : wrapper(args)),
  flock: (args, values) => (values.includes('-c') ? shell(args, values) : wrapperWithOperand(args)),
  'chroot taskset': wrapperWithOperand,
  'sh bash dash zsh ksh fish su script': shell,
  'source .': ([file]) => ({ hidden: !isScriptFile(file) }),
  'eval watch': evaluator,
  trap: (args) => ({ scripts: args.filter(({ value }) => !value.startsWith('-')).slice(0, 1) }),
  find,
  // After these, a name no longer means the program of that name.
  'alias enable': () => ({ hidden: true }),
  hash: (_, values) => ({ hidden: values.includes('-p') }),
  'mapfile readarray compgen': (_, values) => ({ hidden: values.includes('-C') }),
};

const LAUNCHERS = new Map(
  Object.entries(LAUNCHERS_BY_NAMES).flatMap(([names, launcher]) => names.split(' ').map((name) => [name, launcher])),
);

export function programOf(word: ShellWord | undefined): string {
  return path.basename(word?.value ?? '');
}

export function launchOf([first, ...args]: ShellWord[]): LaunchedCommand {
  const values = args.map(({ value }) => value);
  return LAUNCHERS.get(programOf(first))?.(args, values) ?? {};
}

/** The command is the first word that cannot be an option, an option's value, an assignment or a number. */
function commandStarts(args: ShellWord[]): number[] {
  const starts: number[] = [];
  for (const [at, { known }] of args.slice(0, MAX_WRAPPER_WORDS + 1).entries()) {
    if (at < MAX_WRAPPER_WORDS && /^(-|\w+=|[\d.]+[smhd]?$)/.test(known)) continue;
    starts.push(at);
    const mayBeOperand = args[at - 1]?.value.startsWith('-') || known.includes('/');
    if (!mayBeOperand) break;
  }
  return starts;
}

/** A script in a file is a program like any other. One that is piped in is a part of the line. */
function isScriptFile(word: ShellWord | undefined): boolean {
  return word !== undefined && !/^(\/dev\/|\/proc\/|<\(|-$)/.test(word.value);
}
