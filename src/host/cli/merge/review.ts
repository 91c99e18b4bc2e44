// Shows what a merge would do, asks which of it to keep, and applies that.
import { shortPath } from '../../../lib/files/paths.ts';
import { askRejections } from '../../../plugins/slash-commands/undo/ask.ts';
import { NOTHING_CHANGED, scopeOf, selectionOf, YES_OR_NO } from '../../../plugins/slash-commands/undo/take-back.ts';
import { changeViews, listed, reviewItems, text } from '../../../plugins/slash-commands/undo/views.ts';
import type { PlannedChange, Workspace } from '../../../sdk/index.ts';
import type { FileDelta } from '../../undo/contract.ts';
import { merge, ownStep } from '../../undo/merge/apply.ts';
import { fileAt, mergeFile, withConflictMarkers } from '../../undo/merge/file.ts';
import { MergeHistory } from '../../undo/merge/history.ts';
import { withOnly } from '../../undo/restore/hunks.ts';
import { describeItem } from '../../undo/restore/restoration.ts';
import type { Move } from '../../undo/restore/reverse.ts';
import { isSame } from '../../undo/storage/snapshot.ts';
import { ask, show } from './dialogue.ts';
import { pendingIn } from './pending.ts';
import type { MergeSource } from './sources.ts';

export interface MergeOptions {
  yes: boolean;
  /** By default a conflict stops the merge. */
  conflicts?: 'skip' | 'mark';
}

/** `marked` leaves conflict markers for the person, and `stopped` has changed nothing. */
export type MergeOutcome = 'merged' | 'marked' | 'declined' | 'stopped';

export async function reviewAndMerge(
  source: MergeSource,
  { yes, conflicts: onConflict }: MergeOptions,
  workspace: Workspace,
): Promise<MergeOutcome> {
  const { name } = source;
  const short = (file: string): string => shortPath(file, workspace);
  const { changes, files, conflicts, leftOut } = await pendingIn(source, workspace);
  const isInConflict = new Set(conflicts);
  const inConflict = changes.filter(({ file }) => isInConflict.has(file));
  if (conflicts.length > 0 && onConflict === undefined) {
    const theirs = inConflict.map(({ file, before, after }) => describe({ file, from: before, to: after }, workspace));
    show(...changeViews(theirs, 'made'), ...listed(`Changed both here and in ${name}:`, conflicts.map(short)));
    console.error(
      'Stopped at a conflict, and nothing was changed. To get both versions between markers, add --mark-conflicts. To merge the other files, add --skip-conflicts.',
    );
    return 'stopped';
  }

  const marked = onConflict === 'mark' ? inConflict.flatMap((change) => markedMove(change, name)) : [];
  const skipped = isInConflict.difference(new Set(marked.map(({ file }) => file)));
  const views = [
    ...listed(`In conflict, so left as it is. The other version is in ${source.folder}:`, [...skipped].map(short)),
    ...listed('Not part of the merge:', leftOut),
  ];
  const moves = new Map([...files, ...marked].map((move) => [describe(move, workspace), move]));
  const described = [...moves.keys()];
  const diffs = changeViews(described, 'made');
  const asksNothing = yes || moves.size === 0;
  if (asksNothing) show(...diffs, ...views);
  const question = `Merge ${name} (${scopeOf(described.map((change) => ({ change })))})?`;
  const rejections = asksNothing
    ? []
    : await askRejections(ask, {
        text: question,
        choices: YES_OR_NO,
        items: reviewItems(described, () => false),
        diffs,
        views,
      });
  if (!rejections) {
    if (process.stdin.isTTY) show(text(NOTHING_CHANGED));
    else console.error(`${NOTHING_CHANGED} To go ahead without a question, add --yes.`);
    return process.stdin.isTTY ? 'declined' : 'stopped';
  }

  const rejected = new Map(selectionOf(described, rejections).map(({ change, hunks }) => [change, hunks]));
  const chosen = Array.from(moves, ([change, move]) => {
    const hunks = rejected.get(change);
    const kept = hunks ? withOnly(reversed(move), hunks).to : rejected.has(change) ? move.from : move.to;
    return { ...move, kept, selection: { change, hunks } };
  });
  const made = chosen.filter(({ from, kept }) => !isSame(from, kept));
  const deltas = made.map(({ file, from, kept }) => ({ file, before: from, after: kept }));
  const result = await merge(deltas, workspace, ownStep({ workspace, conversationId: () => '' }, name));
  if (result.conflicts.length > 0) {
    show(...listed('These have just changed, or what you rejected is in their way:', result.conflicts.map(short)));
    console.error(`${NOTHING_CHANGED} Run "claw merge ${name}" again.`);
    return 'stopped';
  }
  const byFile = new Map(chosen.map((it) => [it.file, it]));
  const accepted = changes.flatMap((change) => {
    const choice = byFile.get(change.file);
    const after = choice ? mergeFile({ before: choice.to, after: choice.kept }, change.after) : change.after;
    const markedOver = isInConflict.has(change.file) ? choice?.from.hash : undefined;
    return after && !skipped.has(change.file) ? [{ ...change, after, markedOver }] : [];
  });
  new MergeHistory(source.records, workspace).add(accepted);

  const scope = scopeOf(made.map(({ selection }) => selection));
  const nothing = moves.size + skipped.size > 0 ? NOTHING_CHANGED : `${name} has nothing left to merge.`;
  const reasons = rejections.flatMap(({ item, reason }) => (reason ? `${described[item]?.path}: ${reason}` : []));
  show(
    ...listed('Rejected:', [...new Set(reasons)]),
    text(made.length > 0 ? `Merged ${scope} from ${name}, uncommitted. "claw undo" takes this back.` : nothing),
  );
  const withMarkers = made.filter(({ file }) => isInConflict.has(file)).map(({ file }) => short(file));
  show(...listed(`Resolve the conflict markers in these, and then run "claw merge ${name}" again:`, withMarkers));
  return withMarkers.length > 0 ? 'marked' : 'merged';
}

function markedMove(change: FileDelta, name: string): Move[] {
  const from = fileAt(change.file);
  const to = withConflictMarkers(change, from, name);
  return to ? [{ file: change.file, from, to }] : [];
}

/** A review shows what could be taken back, so it gets the way back from the merged file. */
function describe(move: Move, workspace: Workspace): PlannedChange {
  return describeItem({ file: move.file, moves: [reversed(move)], renames: [], isSuggested: true }, workspace);
}

function reversed({ file, from, to }: Move): Move {
  return { file, from: to, to: from };
}
