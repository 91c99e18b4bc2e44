// What speaks against moving a branch back.
import path from 'node:path';
import { entriesIn } from '../../../lib/files/disk.ts';
import { linesOf } from '../../../lib/text/lines.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { readGit } from '../../git/read-git.ts';
import { bytesOf, pathsBelow } from '../lstat.ts';
import type { Repository } from './paths.ts';
import { branchIn, readHead, reflogTime } from './refs.ts';

/** The branches that the repository's other worktrees are on. Git passes over one whose `gitdir` file is gone. */
export function checkedOutElsewhere({ gitDir, commonDir }: Repository, isGone: (file: string) => boolean): Set<string> {
  const worktrees = path.join(commonDir, 'worktrees');
  const linked = entriesIn(worktrees).map(({ name }) => path.join(worktrees, name));
  const others = [commonDir, ...linked.filter((folder) => !isGone(path.join(folder, 'gitdir')))];
  return new Set(others.flatMap((folder) => (folder === gitDir ? [] : (branchIn(readHead(folder)) ?? []))));
}

/** The commits that pushes have put on remote branches since a time. */
export function pushedSince({ commonDir }: Repository, since: number): string[] {
  return pathsBelow(path.join(commonDir, 'logs/refs/remotes')).flatMap((log) =>
    loggedIds(log, /\tupdate by push/, since),
  );
}

/** The commits that were made on a branch since a time, unlike those that it was only moved to. */
export function committedSince({ commonDir }: Repository, branch: string, since: number): string[] {
  const makesCommit = /\t(commit|cherry-pick|revert|am|rebase|pull.*\(finish\)|.*: Merge made)/;
  return loggedIds(path.join(commonDir, 'logs', branch), makesCommit, since);
}

function loggedIds(reflog: string, action: RegExp, since: number): string[] {
  const lines = linesOf(bytesOf(reflog).toString()).filter((it) => action.test(it) && reflogTime(it) > since - 1000);
  return lines.flatMap((line) => /^\w+ ([\da-f]+) /.exec(line)?.[1] ?? []);
}

/** Commits as `<id> <subject>`, newest first. Undefined if git cannot tell. */
export async function listCommits(
  workspace: Workspace,
  { gitDir }: Repository,
  revisions: string[],
): Promise<string[] | undefined> {
  const listed = await readGit(workspace, [
    '-C',
    gitDir,
    // With `safe.bareRepository`, git may refuse a git folder that it has only found itself in.
    '--git-dir=.',
    'log',
    '--ignore-missing',
    '--format=%H %s',
    ...revisions,
    '--',
  ]);
  return listed.exitCode === 0 ? listed.stdout.split('\n').filter(Boolean) : undefined;
}
