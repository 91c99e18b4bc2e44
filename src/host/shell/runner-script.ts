import { shellQuote } from '../../lib/bash/quote.ts';
import { TREE_VARIABLE } from '../processes/process-tree.ts';
import type { ShellRequest } from './contract.ts';
import { onTerminal } from './terminal.ts';

const READ_JOB = `for __claw_field in terminal dir previous fallback startup command portable; do IFS= read -rd '' "__claw_$__claw_field"; done <"$2.job"`;

/** It is one line so that bash numbers the command's lines from 1. Events go to a descriptor that scripts do not use. */
const RUN_JOB = [
  '((BASH_VERSINFO > 3)) || __claw_command=${__claw_portable:-$__claw_command}',
  '__claw_id=$1',
  'set --',
  String.raw`__claw_report() { [[ -d $PWD ]] && builtin cd -P . || PWD=; builtin printf 'cwd %s %s\0' "$__claw_id" "$PWD" >&199; }`,
  'cd "$__claw_dir" 2>/dev/null || { echo "[$__claw_dir is gone, so this ran in $__claw_fallback]"; cd "$__claw_fallback" || exit; }',
  'eval "$__claw_startup"',
  'OLDPWD=$__claw_previous',
  // The trap covers a command that exits, and the call after it one that sets a trap of its own.
  `trap '{ __claw_report; } 2>/dev/null' EXIT`,
  'eval "$__claw_command"',
  '{ __claw_status=$?; __claw_report; set +x; } 2>/dev/null',
  'exit "$__claw_status"',
].join('; ');

/** One command's shell. It starts ahead of time and waits at the opening of its output pipe, then reads its job. */
const COMMAND_SHELL = `exec >"$2" 2>&1; ulimit -Sx "$3" 2>/dev/null; ${READ_JOB}; eval "$__claw_terminal"; ${RUN_JOB}`;

/** `prepare <id> <pipe> <lock limit>` starts a command's shell. Job control gives it a process group and its default signals. */
export const RUNNER_SCRIPT: string = String.raw`
set +eu -m
prepare() {
  {
    set -m
    ${TREE_VARIABLE}="$${TREE_VARIABLE}$1." "$BASH" --norc -c ${shellQuote(COMMAND_SHELL)} bash "$1" "$2" "$3" 199>&1 >/dev/null &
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

export function requestFile(request: ShellRequest, inputPipe?: string): string {
  const { terminalProgram, cwd, previousCwd, fallbackCwd, startup, command } = request;
  const terminal =
    terminalProgram && inputPipe ? onTerminal(terminalProgram, inputPipe, `${READ_JOB}; ${RUN_JOB}`) : '';
  const portable = forOldBash(command);
  return `${[terminal, cwd, previousCwd, fallbackCwd, startup, command, portable === command ? '' : portable].join('\0')}\0`;
}
