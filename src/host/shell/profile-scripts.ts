import { shellQuote } from '../../lib/bash/quote.ts';
import { textOrEmpty } from '../../lib/files/disk.ts';
import type { LoginShell } from './profile.ts';

/** The records stand between these. Each is a kind, a name and a value, ended by NULs. */
export const RECORDS_START = '\0claw-start\0';
export const RECORDS_END = 'claw-end\0';

const START = String.raw`printf '\0claw-start\0'`;
const END = String.raw`printf 'claw-end\0'`;
const RECORD = String.raw`printf '%s\0%s\0%s\0'`;

/**
 * Start-up files often hand over to tmux or another shell, and nothing would come back, so `exec` does nothing. An `exit`
 * must still end them, since it may guard what follows. The braces have the shell read it all before any alias exists.
 */
const sourcing = (setUp: string, files: readonly string[], listing: string): string => `{
  __claw_records() { builtin unset -f __claw_records exec exit; ${listing}; }
  exec() { :; }
  exit() { ((\${BASH_SUBSHELL:-0} + \${ZSH_SUBSHELL:-0})) || __claw_records >&9; builtin exit "$@"; }
  ${setUp}
  ${files.map((file) => `source ${file} 9>&1 >/dev/null 2>&1 || :`).join('\n')}
  __claw_records
}`;

const BASH_KNOWN = String.raw`__claw_known=" $(compgen -v | tr '\n' ' ')"`;
const BASH_LISTING = String.raw`
  builtin trap - DEBUG ERR; builtin set +euvx -f; builtin unset HISTFILE IFS
  builtin ${START}
  builtin ${RECORD} path '' "$PATH"
  for __claw_name in $(builtin compgen -a); do
    builtin printf 'quoted-alias\0%s\0' "$__claw_name"; builtin alias -- "$__claw_name"; builtin printf '\0'
  done
  for __claw_name in $(builtin compgen -A function); do
    builtin printf 'function\0%s\0' "$__claw_name"; builtin declare -f -- "$__claw_name"; builtin printf '\0'
  done
  __claw_exported=$'\n'$(builtin compgen -e)$'\n'
  for __claw_name in $(builtin compgen -v); do
    [[ $__claw_known == *" $__claw_name "* ]] && continue
    [[ $__claw_exported == *$'\n'$__claw_name$'\n'* ]] && __claw_kind=export || __claw_kind=variable
    builtin ${RECORD} $__claw_kind "$__claw_name" "${'$'}{!__claw_name}"
  done
  builtin ${END}`;

const ZSH_KNOWN = '__claw_known=(${(k)parameters})';
/** The first file may move the others. */
const ZSH_FILES = ['.zshenv', '.zprofile', '.zshrc'].map((name) => `"\${ZDOTDIR:-$HOME}/${name}"`);
/** A function that is yet to be loaded has no text to take. */
const ZSH_LISTING = `
  builtin emulate -R zsh; builtin unset HISTFILE
  builtin ${START}
  builtin ${RECORD} path '' "$PATH"
  for __claw_name in \${(k)aliases}; do builtin ${RECORD} alias $__claw_name "$aliases[$__claw_name]"; done
  for __claw_name in \${(k)functions}; do
    [[ $functions[$__claw_name] == 'builtin autoload '* ]] ||
      builtin ${RECORD} function $__claw_name "$__claw_name() {"$'\\n'"$functions[$__claw_name]"$'\\n}'
  done
  for __claw_name in \${\${(k)parameters}:|__claw_known}; do
    case $parameters[$__claw_name] in
      scalar*export*) builtin ${RECORD} export $__claw_name "\${(P)__claw_name}" ;;
      scalar) builtin ${RECORD} variable $__claw_name "\${(P)__claw_name}" ;;
    esac
  done
  builtin ${END}`;

/** Its functions and aliases are not in bash's language. */
const FISH_SCRIPT = `${START}; ${RECORD} path '' (string join : $PATH); ${END}`;

/** Bash and zsh run as interactive shells, since many start-up files return at once in any other. */
export function profileArguments({ kind, files }: LoginShell): string[] {
  if (kind === 'fish') return ['--login', '-c', FISH_SCRIPT];
  if (kind === 'zsh') return ['-f', '-i', '-c', sourcing(ZSH_KNOWN, ZSH_FILES, ZSH_LISTING)];
  const [first = ''] = files;
  // Most profiles read .bashrc themselves, and twice would take twice as long.
  const readsTheRest = /^[^#\n]*(source|\.) [^#\n]*\.bashrc/m.test(textOrEmpty(first));
  return [
    '--norc',
    '-i',
    '-c',
    sourcing(
      BASH_KNOWN,
      (readsTheRest ? [first] : files).map((file) => shellQuote(file)),
      BASH_LISTING,
    ),
  ];
}
