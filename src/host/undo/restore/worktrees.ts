// Git knows of a worktree by the `gitdir` file in its git folder, so that file goes and comes with the worktree's `.git`.
// The rest of the folder stays for a redo, since claw never restores it. Git prunes it in time.
import path from 'node:path';
import { textOf } from '../git/refs.ts';
import { ABSENT, snapshot } from '../storage/snapshot.ts';
import type { PlanContext } from './plan.ts';
import type { Move } from './reverse.ts';

/** What must happen in the repository along with the move of a `.git` file. Nothing unless that is a worktree's. */
export function registrationMoves({ file: link, from, to }: Move, { git, read }: PlanContext): Move[] {
  const [, target] = /^gitdir: (.+)/.exec(textOf(to.kind === 'absent' ? from : to)) ?? [];
  if (target === undefined) return [];
  const folder = path.resolve(path.dirname(link), target);
  if (!/^worktrees\/[^/]+$/.test(git.of(folder)?.name ?? '') || read(folder).kind !== 'folder') return [];
  const file = path.join(folder, 'gitdir');
  const now = read(file);
  if (to.kind === 'absent')
    return now.kind === 'file' && path.resolve(folder, textOf(now)) === link ? [{ file, from: now, to: ABSENT }] : [];
  return now.kind === 'absent' ? [{ file, from: now, to: snapshot('file', 0o644, Buffer.from(`${link}\n`)) }] : [];
}
