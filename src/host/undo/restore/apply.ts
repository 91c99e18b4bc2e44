// An undo saves where it is going, and all that it will replace, before it touches anything. So it can be run again.
import { createYield } from '../../../lib/async/yield.ts';
import { OWNER } from '../../../lib/files/owner.ts';
import { shortPath } from '../../../lib/files/paths.ts';
import { firstOf } from '../../../lib/text/strings.ts';
import { messageOf, type Workspace } from '../../../sdk/index.ts';
import type { GitPaths } from '../git/paths.ts';
import { checkoutOf, textOf } from '../git/refs.ts';
import { ObjectBackup } from '../storage/git-objects.ts';
import { isSame } from '../storage/snapshot.ts';
import { StepWriter, type UndoStep, type StepHeader } from '../storage/step.ts';
import { remove, type CheckpointStore } from '../storage/store.ts';
import { diskReader, neverAppliedTest } from './disk.ts';
import { perform } from './perform.ts';
import { isPossible } from './renames.ts';
import type { RestoreWork } from './settle.ts';

const MAX_NAMED_FAILURES = 5;

export interface Application {
  workspace: Workspace;
  store: CheckpointStore;
  git: GitPaths;
  since: number;
  /** The undo that is being finished, or the header of a new one. */
  step: { unfinished: UndoStep } | { header: Omit<StepHeader, 'at'> };
  skipsFailures: boolean;
}

/** Resolves to the paths that failed and were skipped, a line each. */
export async function applyWork(work: RestoreWork, application: Application): Promise<string[]> {
  const { workspace, store, git, since, step, skipsFailures } = application;
  const stale = stalePath(work, git);
  if (stale) throw new Error(`${shortPath(stale, workspace)} has just changed, so nothing was taken back. Try again.`);

  const writer = 'header' in step ? store.writer({ ...step.header, at: store.nextTime() }) : writerOf(step.unfinished);
  try {
    await save(work, writer, application);
    const backupOf = (objects: string): ObjectBackup => new ObjectBackup(store.objects, objects);
    const failed = await perform(work, { stateDir: workspace.stateDir, git, backupOf, since });
    const failures = Array.from(failed, ([file, error]) => `${shortPath(file, workspace)} (${error})`);
    if (failures.length > 0 && !skipsFailures)
      throw unfinishedError(failures, () => writer.setProgress({ state: 'applying', since }));
    const skipped = failures.length > 0 ? work.moves.map(({ file, from }) => ({ file, before: from })) : [];
    const doubtful = 'header' in step ? skipped : [...step.unfinished.changes, ...skipped];
    for (const { file } of doubtful.filter(neverAppliedTest(git))) writer.withdraw(file);
    writer.setProgress({ state: 'done', since });
    store.prune();
    return failures;
  } finally {
    writer.close();
  }
}

/** A path that has changed since the work was planned. */
export function stalePath({ moves, renames }: RestoreWork, git: GitPaths): string | undefined {
  const read = diskReader(git);
  return moves.find(({ file, from }) => !isSame(read(file), from))?.file ?? renames.find((it) => !isPossible(it))?.from;
}

/** Names the first few, a line each. */
export function failureLines(failures: string[]): string[] {
  return firstOf(failures, MAX_NAMED_FAILURES).map((line) => `- ${line}`);
}

function writerOf({ folder, kind, at, conversationId, label, position }: UndoStep): StepWriter {
  return new StepWriter(folder, { kind, at, conversationId, label, position });
}

async function save(
  { moves, renames }: RestoreWork,
  writer: StepWriter,
  { git, since, step }: Application,
): Promise<void> {
  const yieldFn = createYield();
  const isNew = 'header' in step;
  const saved = new Map(isNew ? [] : step.unfinished.changes.map(({ file, before }) => [file, before]));
  const targets = new Map(moves.map(({ file, to }) => [file, to]));
  const checkouts = new Map<string, string>();
  const checkoutAfter = (file: string): string | undefined => {
    const repository = git.of(file);
    const pending = (other: string): string | undefined => {
      const to = targets.get(other);
      return to && textOf(to);
    };
    if (repository && !checkouts.has(repository.gitDir))
      checkouts.set(repository.gitDir, checkoutOf(repository, pending));
    return repository && checkouts.get(repository.gitDir);
  };
  try {
    if (isNew) writer.setProgress({ state: 'saving', since });
    for (const { file, from, to } of moves) {
      // When an undo is finished, only content that has come since its first attempt still lacks a copy.
      const isSaved = !isNew && (from.bytes.length === 0 || isSame(saved.get(file) ?? to, from));
      if (!isSaved) writer.record(file, from, to, { checkout: checkoutAfter(file) });
      await yieldFn();
    }
    if (isNew) for (const rename of renames) writer.rename(rename);
    writer.setProgress({ state: 'applying', owner: OWNER, since });
  } catch (error) {
    writer.abandon();
    if (isNew) remove(writer.folder);
    throw new Error(
      `Nothing was taken back, since what would be replaced could not be saved first: ${messageOf(error)}`,
      { cause: error },
    );
  }
}

function unfinishedError(failures: string[], release: () => void): Error {
  try {
    release();
  } catch {
    // On a full disk. This process can still finish it, and any other once this one has ended.
  }
  return new Error(
    [
      'The undo is not finished, since these could not be changed:',
      ...failureLines(failures),
      'Remove the cause and undo again to finish it, or add --skip-conflicts to leave them.',
    ].join('\n'),
  );
}
