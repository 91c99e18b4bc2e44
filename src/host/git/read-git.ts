import { spawn } from 'node:child_process';
import { shellQuote } from '../../lib/bash/quote.ts';
import { messageOf } from '../../lib/errors.ts';
import type { ExecResult, Workspace } from '../../sdk/index.ts';
import { findProgram } from '../processes/programs.ts';
import { exitOf, notStarted, runToEnd } from '../processes/run-to-end.ts';
import { gitEnvironment, PROGRAM_KEYS, SAFE_SETTINGS } from './hardening.ts';

const TIMEOUT_MS = 30_000;

const OVERRIDES = Object.entries(SAFE_SETTINGS).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

/** Looking for changes inside a submodule would run git there, under that folder's own config. */
const NO_SUBMODULES = '--ignore-submodules=dirty';
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', NO_SUBMODULES];
const FLAGS: Record<string, string[]> = {
  status: [NO_SUBMODULES],
  diff: PLAIN_DIFF,
  log: PLAIN_DIFF,
  show: PLAIN_DIFF,
  'diff-files': PLAIN_DIFF,
  'diff-index': PLAIN_DIFF,
};

/** A shell asks for the keys and then runs git, because it starts a program in a fraction of the time that Node takes. */
const PROLOGUE = String.raw`
git=$1 folder=$2
shift 2
set -f
IFS='
'
for key in $(LC_ALL=C "$git" -C "$folder" config --name-only --get-regexp '${PROGRAM_KEYS}' 2>/dev/null); do
  case $key in
    *=*) echo "claw does not run git here: it cannot switch off $key in the git config." >&2; exit 128 ;;
    *.textconv) set -- -c "$key=cat" "$@" ;;
    *) set -- -c "$key=" "$@" ;;
  esac
done`;
const GIT = '"$git" -C "$folder" --no-pager "$@"';

/** Runs git so that the folder's config starts no program. `args` may begin with `-C <folder>` and `-c <setting>`. */
export function readGit(workspace: Workspace, args: readonly string[]): Promise<ExecResult> {
  const [folder = '.', rest] = args[0] === '-C' ? [args[1], args.slice(2)] : ['.', args];
  return runScript(workspace, `exec ${GIT}`, folder, guarded(rest));
}

/** The output of several commands, which must print no NUL, for the price of one process of Node's. */
export async function readGitOutputs(workspace: Workspace, commands: string[][]): Promise<string[]> {
  const script = commands.map((args) => `${GIT} ${shellQuote(...guarded(args))}`).join(String.raw`; printf '\0'; `);
  return (await runScript(workspace, script, '.', [])).stdout.split('\0');
}

function guarded(args: readonly string[]): string[] {
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c');
  return args.toSpliced(at + 1, 0, ...(FLAGS[args[at] ?? ''] ?? []));
}

async function runScript(workspace: Workspace, script: string, folder: string, args: string[]): Promise<ExecResult> {
  const git = findProgram('git', workspace);
  if (!git) return notStarted('git is not installed.');
  try {
    // Not execa: this runs before the first request, and is over before execa would have loaded.
    const child = spawn('/bin/sh', ['-c', `${PROLOGUE}\n${script}`, 'sh', git, folder, ...OVERRIDES, ...args], {
      cwd: workspace.cwd,
      env: {
        ...gitEnvironment(workspace),
        GIT_OPTIONAL_LOCKS: '0',
        GIT_NO_LAZY_FETCH: '1',
        GIT_ALLOW_PROTOCOL: 'none',
      },
      detached: true,
    });
    const { pid, stdin, stdout, stderr } = child;
    const stop = async (): Promise<void> => {
      if (pid && child.exitCode === null && child.signalCode === null) process.kill(-pid, 'SIGKILL');
    };
    return await runToEnd({ pid, stdin, stdout, stderr, exited: exitOf(child), stop }, { timeoutMs: TIMEOUT_MS });
  } catch (error) {
    return notStarted(messageOf(error));
  }
}
