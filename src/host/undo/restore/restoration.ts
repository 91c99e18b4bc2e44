// A plan as slash commands see it.
import { shortPath } from '../../../lib/files/paths.ts';
import type { Direction, PlannedChange, Restoration, Selection, Workspace } from '../../../sdk/index.ts';
import { isToolCache } from '../tool-folders.ts';
import { foldersAbove } from '../lstat.ts';
import { hasSameContent } from '../storage/snapshot.ts';
import { applyWork, type Application } from './apply.ts';
import { isText, patchesOf, withOnly } from './hunks.ts';
import type { Item, Plan } from './plan.ts';
import type { Move } from './reverse.ts';
import { settle, type RestoreWork } from './settle.ts';

export function toRestoration(
  plan: Plan,
  subject: string,
  application: Omit<Application, 'skipsFailures'>,
): Restoration {
  const { workspace, git, step } = application;
  const items = new Map(plan.items.map((item) => [describeItem(item, workspace), item]));

  function workFor(selection: Selection[]): RestoreWork {
    const parts = selection.flatMap(({ change, hunks }): RestoreWork[] => {
      const item = items.get(change);
      return item ? [{ ...item, moves: item.moves.map((move) => (hunks ? withOnly(move, hunks) : move)) }] : [];
    });
    const [moves, renames] = [parts.flatMap((part) => part.moves), parts.flatMap((part) => part.renames)];
    const files = [...moves.map(({ file }) => file), ...renames.flatMap(({ from, to }) => [from, to])];
    const above = new Set(files.flatMap(foldersAbove));
    return { moves: [...moves, ...plan.folders.filter(({ file }) => above.has(file))], renames };
  }

  return {
    subject,
    isUnfinished: 'unfinished' in step,
    changes: [...items.keys()],
    conflicts: plan.conflicts.map((file) => shortPath(file, workspace)),
    uncaptured: [...describeMissed(plan, workspace), ...plan.notes],
    async apply(selection, { position, skipsFailures = false } = {}) {
      const { blocked, ...work } = settle(workFor(selection), git);
      const placed = 'header' in step ? { header: { ...step.header, position } } : step;
      const failures = await applyWork(work, { ...application, step: placed, skipsFailures });
      return [...blocked.map((file) => `${shortPath(file, workspace)} (what was kept is in its way)`), ...failures];
    },
  };
}

/** Every run of a test changes some caches, and a list of those would hide the entries that matter. */
function describeMissed({ missed }: Plan, workspace: Workspace): string[] {
  return missed
    .filter(([file]) => !isToolCache(file))
    .map(([file, why]) =>
      file === workspace.root ? `in the project: ${why}` : `${shortPath(file, workspace)} (${why})`,
    );
}

export function describeItem(
  { file, moves, renames, details, during, isSuggested }: Item,
  workspace: Workspace,
): PlannedChange {
  const base = { path: shortPath(file, workspace), during, isSuggested, hunks: () => [] };
  const [[move], [rename]] = [moves, renames];
  if (rename)
    return {
      ...base,
      summary: (direction) =>
        `${direction === 'undo' ? 'moved back from' : 'moved to'} ${shortPath(rename.from, workspace)}`,
    };
  if (details || !move) return { ...base, summary: () => "git's history", details };
  return {
    ...base,
    summary: (direction) => summaryOf(move, direction),
    hunks: (direction) => (isText(move) ? patchesOf(move, direction) : []),
  };
}

function summaryOf({ from, to }: Move, direction: Direction): string {
  const [old, changed] = direction === 'undo' ? [from, to] : [to, from];
  const [appears, disappears] = direction === 'undo' ? ['restored', 'removed'] : ['created', 'deleted'];
  const noun = (kind: string): string => (kind === 'file' ? '' : `${kind} `);
  if (old.kind === 'absent') return noun(changed.kind) + appears;
  if (changed.kind === 'absent') return noun(old.kind) + disappears;
  if (old.kind !== changed.kind) return `${old.kind} replaced by a ${changed.kind}`;
  const mode = old.mode === changed.mode ? [] : [`mode ${old.mode.toString(8)} to ${changed.mode.toString(8)}`];
  return [...(hasSameContent(old, changed) ? [] : [`${noun(old.kind)}changed`]), ...mode].join(', ');
}
