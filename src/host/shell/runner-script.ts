import { shellQuote } from '../../lib/bash/quote.ts';
import { TREE_VARIABLE } from '../processes/process-tree.ts';
import type { ShellRequest } from './contract.ts';
import { PRINT_DECLARATIONS } from './declarations.ts';
import { onTerminal } from './terminal.ts';

const JOB_FIELDS = [
  'terminal',
  'dir',
  'previous',
  'fallback',
  'path',
  'startup',
  'restore',
  'before',
  'after',
  'command',
  'portable',
] as const;

const READ_JOB = `for __claw_field in ${JOB_FIELDS.join(' ')}; do IFS= read -rd '' "__claw_$__claw_field"; done <"$2.job"`;

/** It is one line so that bash numbers the command's lines from 1. `before` and `after` name the pipe, if a report is wanted. */
const RUN_JOB = [
  '((BASH_VERSINFO > 3)) || __claw_command=${__claw_portable:-$__claw_command}',
  'set --',
  String.raw`__claw_list() { builtin printf '%s\0' "$1"; ${PRINT_DECLARATIONS}; }`,
  String.raw`__claw_report() { [[ $__claw_after ]] || return 0; builtin unset __claw_command __claw_portable; [[ -d $PWD ]] && builtin cd -P . || PWD=; { builtin printf 'cwd\0%s\0' "$PWD"; __claw_list after; } >|"$__claw_after"; __claw_after=; }`,
  'cd "$__claw_dir" 2>/dev/null || { echo "[$__claw_dir is gone, so this ran in $__claw_fallback]"; cd "$__claw_fallback" || exit; }',
  'PATH=$PATH$__claw_path',
  'eval "$__claw_startup"',
  '{ eval "$__claw_restore"; builtin unset __claw_startup __claw_restore; [[ -z $__claw_before ]] || __claw_list before >|"$__claw_before"; } >/dev/null 2>&1 || :',
  'OLDPWD=$__claw_previous',
  // The trap covers a command that exits, and the call after it one that sets a trap of its own.
  `builtin trap '{ __claw_report; } 2>/dev/null' EXIT`,
  'builtin eval "$__claw_command"',
  '{ __claw_status=$?; __claw_report; set +x; } 2>/dev/null',
  'builtin exit "$__claw_status"',
].join('; ');

/** One command's shell. It starts ahead of time and waits at the opening of its output pipe, then reads its job. */
const COMMAND_SHELL = `exec >"$2" 2>&1; ulimit -Sx "$3" 2>/dev/null; ${READ_JOB}; eval "$__claw_terminal"; ${RUN_JOB}`;

/** `prepare <id> <pipe> <lock limit>` starts a command's shell. Job control gives it a process group and its default signals. */
export const RUNNER_SCRIPT: string = String.raw`
set +eu -m
prepare() {
  {
    set -m
    ${TREE_VARIABLE}="$${TREE_VARIABLE}$1." "$BASH" --norc -c ${shellQuote(COMMAND_SHELL)} bash "$1" "$2" "$3" >/dev/null &
    set +m
    printf 'pid %s %s\0' "$1" $!
    wait $!
    printf 'exit %s %s\0' "$1" $?
  } </dev/null 2>/dev/null &
  disown
}`;

/** `$(cat <<'EOF' … EOF)`, or else another here-document and all after it, where such text may be only data. */
const PRINTED_DOCUMENT = /(?<!\\)\$\(cat <<\s?'(\w+)'\n((?:(?!\1\n)[^\n]*\n)*)\1\n\s*\)|<<[^]*/g;

/** macOS's bash 3.2 looks for quotes and parentheses in a here-document inside `$(…)`, as in a commit's message. */
export function forOldBash(command: string): string {
  const escape = (character: string): string => `\\0${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return command.replace(PRINTED_DOCUMENT, (whole, _marker, body?: string) =>
    body === undefined ? whole : `$(printf %b '${body.replaceAll(/['"`\\$()]/g, escape)}')`,
  );
}

/** The pipes that a command has besides that for its output. */
export interface JobPipes {
  input?: string;
  /** Where its shell lists its declarations first. */
  before?: string;
  /** Where it says how it ended. */
  after?: string;
}

export function requestFile(request: ShellRequest, { input, before = '', after = '' }: JobPipes): Buffer {
  const { terminalProgram, command } = request;
  const portable = forOldBash(command);
  const fields = {
    terminal: terminalProgram && input ? onTerminal(terminalProgram, input, `${READ_JOB}; ${RUN_JOB}`) : '',
    dir: request.cwd,
    previous: request.previousCwd,
    fallback: request.fallbackCwd,
    path: request.extraPath.map((folder) => `:${folder}`).join(''),
    startup: request.startup,
    restore: request.restore,
    before,
    after,
    command,
    portable: portable === command ? '' : portable,
  };
  return Buffer.concat(
    JOB_FIELDS.map((name) => Buffer.from(`${fields[name]}\0`, name === 'restore' ? 'latin1' : 'utf8')),
  );
}
