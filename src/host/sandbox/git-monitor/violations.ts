import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { writeStateFile } from '../../../lib/files/state-file.ts';
import { randomId } from '../../../lib/random-id.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { isInertSetting } from '../../git/inert-settings.ts';
import { accept, isAccepted } from './accepted.ts';
import { findGitDirs } from './git-dirs.ts';
import { changeItem, itemSchema, listItems, settingsIn, type GitItem } from './items.ts';
import { removalsFolder } from './removals-folder.ts';

/** How git's folders stood before sandboxed work began. It is plain data, so that another process can compare with it. */
export const baselineSchema = z.object({
  workTrees: z.array(z.string()),
  writable: z.array(z.string()),
  items: z.array(itemSchema),
});
export type GitBaseline = z.infer<typeof baselineSchema>;

export const removalSchema = z.object({ version: z.literal(1), items: z.array(itemSchema) });

export async function scan(
  workspace: Workspace,
  { workTrees, writable }: Omit<GitBaseline, 'items'>,
): Promise<{ gitDirs: string[]; items: GitItem[] }> {
  const gitDirs = await findGitDirs(workspace, workTrees, writable);
  return { gitDirs, items: gitDirs.flatMap(listItems) };
}

function couldRunProgram({ file, state }: GitItem, was: GitItem | undefined, { writable }: GitBaseline): boolean {
  if (state.kind === 'setting') {
    const known = was?.state.kind === 'setting' ? was.state.values : [];
    return state.values.some((value) => !known.includes(value) && !isInertSetting(state.key, value, file, writable));
  }
  if (state.kind !== 'file') return true;
  const text = Buffer.from(state.base64, 'base64').toString();
  if (/\/worktrees\/[^/]+\/commondir$/.test(file) && text.trimEnd() === '../..') return false;
  // An installer writes a hook and then makes it executable. But a file that was there may be one that a hook reads.
  return text !== '' && (state.executable || was !== undefined || !file.includes('/hooks/'));
}

/**
 * Takes out what is new among `items` and could run a program, and returns it. A copy waits for the person's answer.
 * Each other change becomes a part of the baseline, so that it is judged once.
 */
export async function removeViolations(
  workspace: Workspace,
  baseline: GitBaseline,
  items: GitItem[],
): Promise<GitItem[]> {
  const partsOf = async (item: GitItem): Promise<GitItem[]> => (await settingsIn(workspace, item)) ?? [item];
  const isIn = (others: GitItem[], { id, state }: GitItem): boolean =>
    others.some((other) => other.id === id && isDeepStrictEqual(other.state, state));
  const gone = baseline.items.filter((item) => !isIn(items, item));
  const earlier = (await Promise.all(gone.map(partsOf))).flat();
  const programs = earlier.filter((part) => couldRunProgram(part, undefined, baseline));
  if (programs.length > 0) accept(workspace, programs);
  const before = new Map([...gone, ...earlier].map((item) => [item.id, item]));

  const violations: GitItem[] = [];
  const kept: GitItem[] = [];
  for (const item of items) {
    const found = (isIn(baseline.items, item) ? [] : await partsOf(item)).filter(
      (part) => couldRunProgram(part, before.get(part.id), baseline) && !isAccepted(workspace, part),
    );
    const stays = found.length === 0 ? item : before.get(item.id);
    if (stays) kept.push(stays);
    violations.push(...found);
  }
  baseline.items = kept;
  if (violations.length === 0) return [];
  try {
    const record = path.join(removalsFolder(workspace), `${Date.now()}-${randomId()}.json`);
    writeStateFile(workspace.stateDir, record, { version: 1, items: violations });
  } finally {
    for (const item of violations) await changeItem(workspace, item, before.get(item.id)?.state);
  }
  return violations;
}
