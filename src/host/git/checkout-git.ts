import { execFile } from 'node:child_process';
import type { Workspace } from '../../sdk/index.ts';
import { gitConfigVariables, withoutCredentials } from '../processes/environment.ts';
import { findProgram } from '../processes/programs.ts';

/** Resolves to stdout without its last newline, or throws git's own words. */
export type Git = (...args: string[]) => Promise<string>;

const NO_HOOKS = { 'core.hooksPath': '/dev/null', 'core.fsmonitor': '', 'submodule.recurse': 'false' };
const PROGRAM_KEY = /^(filter\..*\.(clean|smudge|process|required)|hook\..*\.command)$/s;

/**
 * git for a checkout, before anyone has trusted the project: the repository's own hooks and filters do not run.
 * Unlike `readGit` it keeps the user's filters, such as Git LFS, and takes as long as it needs.
 */
export function gitIn(workspace: Workspace): Git {
  const program = findProgram('git', workspace);
  const { GIT_CONFIG: _unset, ...env } = withoutCredentials(workspace.env);

  function run(args: string[], overrides: Record<string, string>): Promise<string> {
    if (program === undefined) throw new Error('git is not installed.');
    // As variables, since `-c` cannot spell every key.
    const config = gitConfigVariables(overrides, env);
    return new Promise((resolve, reject) => {
      execFile(
        program,
        args,
        { cwd: workspace.cwd, env: { ...env, ...config }, maxBuffer: Infinity },
        (error, stdout, stderr) =>
          error
            ? reject(new Error(stderr.trim() || error.message, { cause: error }))
            : resolve(stdout.replace(/\n$/, '')),
      );
    });
  }

  return async (...args) => {
    const listing = await run(['config', '--list', '--show-scope', '--name-only', '--null'], {});
    const keys = listing
      .matchAll(/([^\0]*)\0([^\0]*)\0/g)
      .filter(([, scope]) => scope === 'local' || scope === 'worktree');
    const blanked = keys.map(([, , key = '']): [string, string] => [key, '']).filter(([key]) => PROGRAM_KEY.test(key));
    return run(args, { ...NO_HOOKS, ...Object.fromEntries(blanked) });
  };
}
