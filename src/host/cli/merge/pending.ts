// What a source holds that this checkout lacks.
import path from 'node:path';
import { shortPath } from '../../../lib/files/paths.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { MergeHistory, type Remaining } from '../../undo/merge/history.ts';
import { planMerge, type MergePlan } from '../../undo/merge/plan.ts';
import type { Work } from '../worktrees/changes.ts';
import type { MergeSource } from './sources.ts';

export type Pending = Work & Remaining & Pick<MergePlan, 'files' | 'conflicts'>;

export async function pendingIn(source: MergeSource, workspace: Workspace): Promise<Pending> {
  const work = await source.work();
  const inSource = (file: string): string => path.join(source.folder, path.relative(source.target, file));
  const remaining = new MergeHistory(source.records, workspace).remaining(work.changes, inSource);
  return { ...work, ...remaining, ...(await planMerge(remaining.changes, workspace)) };
}

/** The files whose changes are not all here. */
export function unmergedFiles({ files, conflicts }: Pending): string[] {
  return [...files.map(({ file }) => file), ...conflicts].sort();
}

/** All that would be lost with the source, a line each. */
export function lossesOf(pending: Pending, workspace: Workspace): string[] {
  const unmerged = unmergedFiles(pending);
  const overwritten = pending.overwritten.filter((file) => !unmerged.includes(file));
  return [
    ...unmerged.map((file) => shortPath(file, workspace)),
    ...overwritten.map((file) => `${shortPath(file, workspace)} (merged earlier, but reverted or changed here since)`),
    ...pending.leftOut,
  ];
}
