import path from 'node:path';
import { UNKNOWN_WORD, type ShellWord } from './words.ts';

/** What a command starts in its turn. */
export interface Launch {
  /** Each way of reading its arguments as a command. */
  commands: ShellWord[][];
  /** Text that it runs as shell code. */
  scripts: ShellWord[];
  /** Whether it runs code that the line does not hold. */
  hidden: boolean;
}

const names = (text: string): Set<string> => new Set(text.split(' '));

/** Programs that run their arguments. Their options differ, so the command may start at any word. */
const WRAPPERS = names(
  'env sudo doas nice ionice nohup time timeout stdbuf setsid command builtin exec chroot flock xargs parallel ' +
    'strace ltrace taskset chrt unshare busybox caffeinate npx bunx uvx',
);
const SHELLS = names('sh bash dash zsh ksh fish su script');
/** These join their arguments and run the result. */
const EVALUATORS = names('eval watch');
/** After these, a name no longer means the program of that name. */
const REDEFINERS = names('alias enable');
const FIND_ACTIONS = names('-exec -execdir -ok -okdir');
/** A wrapper's own options and operands come well within this. */
const MAX_WRAPPER_WORDS = 16;

export function programOf(word: ShellWord | undefined): string {
  return path.basename(word?.value ?? '');
}

export function launchOf([first, ...args]: ShellWord[]): Launch {
  const program = programOf(first);
  const launch: Launch = { commands: [], scripts: [], hidden: false };
  const values = args.map(({ value }) => value);

  if (WRAPPERS.has(program)) {
    if (program === 'command' && /^-[vV]$/.test(values[0] ?? '')) return launch;
    const tail = program === 'xargs' || program === 'parallel' ? [UNKNOWN_WORD] : [];
    const starts = commandStarts(args);
    launch.commands = starts.map((at) => [...args.slice(at), ...tail]);
    launch.hidden =
      starts.includes(MAX_WRAPPER_WORDS) ||
      (program === 'env' && values.some((value) => /^(-\w*S|--split)/.test(value)));
    if (program === 'flock' && values.includes('-c')) launch.scripts = args.slice(values.indexOf('-c') + 1);
  } else if (program === 'find') {
    const end = (from: number): number | undefined => {
      const at = values.findIndex((value, index) => index > from && (value === ';' || value === '+'));
      return at === -1 ? undefined : at;
    };
    const actions = values.flatMap((value, at) => (FIND_ACTIONS.has(value) ? [args.slice(at + 1, end(at))] : []));
    launch.commands = actions.map((words) => words.map((word) => (word.value.includes('{}') ? UNKNOWN_WORD : word)));
  } else if (SHELLS.has(program)) {
    const option = values.findIndex((value) => /^-[a-z]*c[a-z]*$/.test(value));
    const operands = args.filter(
      ({ value }, at) => at > option && !/^[-+]/.test(value) && !/^[-+]\w*[oO]$/.test(values[at - 1] ?? ''),
    );
    if (option !== -1) launch.scripts = operands.slice(0, 1);
    else launch.hidden = !values.includes('--version') && (values.includes('-s') || !isScriptFile(operands[0]));
  } else if (program === 'source' || first?.value === '.') {
    launch.hidden = !isScriptFile(args[0]);
  } else if (EVALUATORS.has(program)) {
    const code = args.slice(
      Math.max(
        0,
        values.findIndex((value) => !/^(-|[\d.]+$)/.test(value)),
      ),
    );
    const value = code.map((word) => word.value).join(' ');
    launch.scripts = [{ text: value, value, known: value, dynamic: code.some((word) => word.dynamic) }];
  } else if (program === 'trap') {
    launch.scripts = args.filter(({ value }) => !value.startsWith('-')).slice(0, 1);
  } else {
    launch.hidden = REDEFINERS.has(program) || (program === 'hash' && values.includes('-p'));
  }
  return launch;
}

/** The command is the first word that cannot be an option, an option's value, an assignment or a number. */
function commandStarts(args: ShellWord[]): number[] {
  const starts: number[] = [];
  for (const [at, { known }] of args.slice(0, MAX_WRAPPER_WORDS + 1).entries()) {
    if (at < MAX_WRAPPER_WORDS && /^(-|\w+=|[\d.]+[smhd]?$)/.test(known)) continue;
    starts.push(at);
    const mayBeOperand = args[at - 1]?.value.startsWith('-') || known.includes('/') || known.endsWith('.lock');
    if (!mayBeOperand) break;
  }
  return starts;
}

/** A script in a file is a program like any other. One that is piped in is a part of the line. */
function isScriptFile(word: ShellWord | undefined): boolean {
  return word !== undefined && !/^(\/dev\/|\/proc\/|<\(|-$)/.test(word.value);
}
