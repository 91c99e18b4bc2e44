import { shellQuote } from '../../lib/bash/quote.ts';
import { SYSTEM_PATH } from './programs.ts';

/** Each process inherits this variable, so its value finds even those that left their group and lost their parent. */
export const TREE_VARIABLE = 'CLAW_PROCESS_TREE';

/** Markers count from here, so that their numbers have one width and none is the start of another. */
export const FIRST_SERIAL = 10_000;

/** What a supervisor's markers start with. With two serial numbers after it, its digits still fit in 63 bits. */
export function newTreeMarker(): string {
  return `claw-${100_000_000 + Math.floor(Math.random() * 800_000_000)}.`;
}

/**
 * Daemons such as Redis and nginx overwrite their environment. So a command's marker is also set as its limit on file
 * locks, which every process inherits and Linux no longer enforces.
 */
export function lockLimitOf(marker: string): string {
  return marker.replaceAll(/\D/g, '');
}

/** An extended regular expression for what /proc shows of a tree's processes. `rest` is what must follow the marker. */
export function treePattern(marker: string, rest = ''): string {
  return `${marker.replaceAll('.', '[.]')}${rest}|^Max file locks +${lockLimitOf(marker)}`;
}

/**
 * Shell functions that take a tree's pattern and the pids of its groups' leaders. They are not TypeScript because they
 * must run where claw cannot: after it was killed, and inside the sandbox.
 */
export const TREE_FUNCTIONS: string = String.raw`
tree_members() (
  PATH=${SYSTEM_PATH}
  if [ -r /proc/self/stat ]; then
    LC_ALL=C grep -lsaE -e "$1" /proc/[0-9]*/environ /proc/[0-9]*/limits | cut -d/ -f3
    cat /proc/[0-9]*/stat | sed 's/ (.*) / /'
  else
    ps -AEww -o pid=,command= | PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { print $1 }'
    ps -A -o pid=,state=,ppid=,pgid=
  fi 2>/dev/null | awk -v leaders="$2" '
    BEGIN { for (count = split(leaders, list); count > 0; count--) leader[list[count]] = 1 }
    NF == 1 { member[$1] = 1 }
    NF > 1 && $2 !~ /^Z/ { parent[$1] = $3; if ($4 in leader || $5 in leader) member[$1] = 1 }
    END {
      do {
        grew = 0
        for (pid in parent) if (!(pid in member) && (parent[pid] in member)) member[pid] = grew = 1
      } while (grew)
      for (pid in member) if (pid in parent) print pid
    }'
)

stop_tree() (
  PATH=${SYSTEM_PATH}
  # The groups come first, so that no shell lives to report its child's end. They also serve where nothing can be listed.
  first=$(for leader in $2; do echo "-$leader"; done; tree_members "$1" "$2")
  [ -n "$first" ] || exit 0
  # A moment to remove lock files.
  kill -s TERM -- $first
  for pause in 0.005 0.02 0.075 0.2; do
    sleep $pause
    left=$(tree_members "$1" "$2")
    [ -n "$left" ] || break
  done
  # Those whose parent has just ended may no longer be found, and the others may still be forking.
  for round in 1 2 3 4 5; do
    kill -s KILL -- $first $left
    left=$(tree_members "$1" "$2")
    [ -n "$left" ] || break
  done
) 2>/dev/null
`;

export function stopTreeScript(marker: string, leaders: readonly number[]): string {
  return `stop_tree ${shellQuote(treePattern(marker), leaders.join(' '))}`;
}
