// A command's look also sees what another claw wrote meanwhile. That claw's own step shows which part is its work.
import { isSame } from '../storage/snapshot.ts';
import type { FileChange, UndoStep } from '../storage/step.ts';

/** The other claw records a write a moment after it makes it. */
const SLACK_MS = 2000;

/** `changes` without the parts that `others` are sure to have made. */
export function withoutOthersWork(changes: FileChange[], others: UndoStep[]): FileChange[] {
  const certain = others.flatMap((step) => step.changes).filter(({ isUnsure }) => !isUnsure);
  const byFile = Map.groupBy(
    certain.sort((a, b) => a.at - b.at),
    ({ file }) => file,
  );
  return changes.flatMap((change) => {
    const { command, isUnsure, at, file } = change;
    if (!command || !isUnsure) return change;
    const theirs =
      byFile.get(file)?.filter((it) => it.at >= command.startedAt - SLACK_MS && it.at <= at + SLACK_MS) ?? [];
    let { before, after } = change;
    for (const it of theirs) if (!isSame(before, after) && isSame(it.before, before)) before = it.after;
    for (const it of theirs.toReversed()) if (!isSame(before, after) && isSame(it.after, after)) after = it.before;
    return isSame(before, after) ? [] : { ...change, before, after };
  });
}
