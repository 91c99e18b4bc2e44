// Turns some steps' changes into the things that a person can take back one by one.
import path from 'node:path';
import { createYield } from '../../../lib/async/yield.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { ignoreRules } from '../capture/ignore-rules.ts';
import type { GitPaths } from '../git/paths.ts';
import { hasSameContent, isSame, type FileSnapshot } from '../storage/snapshot.ts';
import type { FileChange, Rename } from '../storage/step.ts';
import { HistoryPlanner, mergeFor } from './history.ts';
import { splitIncidental, withRewritesAsOwn } from './incidental.ts';
import { withoutChanges, type Move } from './reverse.ts';
import { settle, type RestoreWork } from './settle.ts';
import type { VersionReader } from './versions.ts';

export interface PlanContext {
  workspace: Workspace;
  git: GitPaths;
  versions: VersionReader;
  read(file: string): FileSnapshot;
  /** When the oldest of the steps began, and when the last of their pushes had ended. */
  since: number;
  pushedAt: number;
}

/** A file, a rename or a repository's history. */
export interface Item extends RestoreWork {
  file: string;
  /** For history: what goes back, a line each. */
  details?: string[];
  during?: string;
  isSuggested: boolean;
}

export interface Plan {
  items: Item[];
  /** Folders that come or go. Each follows the items in it. */
  folders: Move[];
  conflicts: string[];
  /** Paths that stay as they are, with the reason, and the same for history. */
  missed: [file: string, reason: string][];
  notes: string[];
}

/** `changes` are in the order in which they happened, and `renames` already lead back. `named` files go back whole. */
export async function planReversal(
  context: PlanContext,
  changes: FileChange[],
  renames: Rename[],
  named: string[],
): Promise<Plan> {
  const { git, read, versions, workspace } = context;
  const byFile = Map.groupBy(changes, ({ file }) => file);
  // What only a file tool wrote in a git folder, with the person's approval, is a file like any other.
  const gitFiles = new Set(changes.filter(({ checkout }) => checkout !== undefined).map(({ file }) => file));
  const plan: Plan = { items: [], folders: [], conflicts: [], missed: [], notes: [] };
  const keptCheckouts = new Set<number | undefined>();

  const ofGit = changes.filter(({ file }) => gitFiles.has(file));
  // From the inside out, since a branch can go only if the worktree that is on it goes.
  const repositories = [...Map.groupBy(ofGit, ({ file }) => git.of(file)?.gitDir ?? '')];
  for (const [, ofRepository] of repositories.toSorted(([a], [b]) => b.length - a.length)) {
    const repository = git.of(ofRepository[0]?.file ?? '');
    if (!repository) continue;
    const planned = plan.items.flatMap((item) => item.moves);
    const {
      notes,
      keptCheckouts: kept,
      ...history
    } = await new HistoryPlanner(context, repository).plan(ofRepository, planned);
    if (history.moves.length > 0) plan.items.push({ ...history, file: git.dotGitOf(repository), renames: [] });
    plan.notes.push(...notes);
    for (const startedAt of kept) keptCheckouts.add(startedAt);
  }

  const yieldFn = createYield();
  const isIgnored = ignoreRules(workspace.root);
  const moves: Move[] = [];
  for (const [file, recorded] of byFile) {
    if (gitFiles.has(file)) continue;
    const from = read(file);
    const later = named.includes(file) ? [] : afterKeptCheckout(recorded, keptCheckouts);
    const all = later.length > 0 && !withoutChanges(later, from, versions).isConflict ? later : recorded;
    if (all === later) plan.missed.push([file, 'only what changed up to the commit that HEAD stays on']);
    const whole = withoutChanges(all, from, versions);
    if (!whole.isConflict && isSame(from, whole.to)) continue;
    // Beside claw's own changes to a file, incidental ones are kept as the person's edits are.
    const { own, incidental } = splitIncidental(withRewritesAsOwn(all, from, versions));
    const isMixed = own.length > 0 && incidental.length > 0 && !named.includes(file);
    const ofFile = isMixed || incidental.length === 0 ? own : all;
    byFile.set(file, ofFile);
    const { to, isConflict } = isMixed ? withoutChanges(own, from, versions) : whole;
    if (isMixed) {
      const left = `only what changed while \`${incidental.at(-1)?.command?.text}\` ran, which may be yours`;
      plan.missed.push([file, `${left}. To undo that too, name the file. After this undo, that takes one more step`]);
    }
    // A running program's log or database changes all the time, and must not stand in the way of every undo.
    const isLive = (): boolean =>
      ofFile.every((it) => it.isUnsure) && (from.bytes.includes(0) || isIgnored(file, false));
    if (!isSame(from, to)) moves.push({ file, from, to });
    if (isConflict && (own.length === 0 || isLive())) plan.missed.push([file, 'it has changed again since']);
    else if (isConflict) plan.conflicts.push(file);
    await yieldFn();
  }

  addItems(plan, { moves, renames }, git, (file) => {
    const unsure = byFile.get(file)?.filter(({ isUnsure }) => isUnsure) ?? [];
    const isSuggested = !unsure.some(
      ({ command, isIncidental }) => isIncidental || keptCheckouts.has(command?.startedAt),
    );
    return { during: unsure.findLast(({ isCheckedOut }) => !isCheckedOut)?.command?.text, isSuggested };
  });
  return plan;
}

/** A file that was checked out stays with HEAD, but what was done to it after HEAD last moved can still go back. */
function afterKeptCheckout(changes: FileChange[], keptCheckouts: Set<number | undefined>): FileChange[] {
  if (!changes.some(({ isUnsure, command }) => isUnsure && keptCheckouts.has(command?.startedAt))) return [];
  const lastMove = Math.max(...keptCheckouts.values().map((startedAt) => startedAt ?? 0));
  return changes.filter(({ command, at }) => (command?.startedAt ?? at) > lastMove);
}

/** What is left of an undo that was stopped, given the changes that it set out to make. */
export async function planRemainder(context: PlanContext, changes: FileChange[], renames: Rename[]): Promise<Plan> {
  const { git, read, versions } = context;
  const plan: Plan = { items: [], folders: [], conflicts: [], missed: [], notes: [] };
  const yieldFn = createYield();
  const moves: Move[] = [];
  for (const change of changes) {
    const { file, before, after } = change;
    const from = read(file);
    // A change of kind passes through absence, and a folder gets its mode last.
    const isUnderWay =
      (from.kind === 'absent' && (before.kind !== 'file' || after.kind !== 'file')) || hasSameContent(from, after);
    const undone = [{ ...change, before: after, after: before }];
    const rest = (): FileSnapshot | undefined => {
      const { to, isConflict } = withoutChanges(undone, from, versions, mergeFor(git.of(file)?.name ?? ''));
      return isConflict ? undefined : to;
    };
    const to = isUnderWay ? versions.read(after) : rest();
    if (!to) plan.conflicts.push(file);
    else if (!isSame(from, to)) moves.push({ file, from, to });
    await yieldFn();
  }
  const byRepository = Map.groupBy(moves, ({ file }) => git.of(file)?.gitDir);
  for (const [gitDir, ofRepository] of byRepository) {
    if (gitDir === undefined) continue;
    const details = ['The rest of its history goes back'];
    plan.items.push({
      file: git.dotGitOf({ gitDir }),
      moves: ofRepository,
      renames: [],
      details,
      isSuggested: true,
    });
  }
  const undone = renames.filter(({ from }) => read(from).kind !== 'absent');
  addItems(plan, { moves: byRepository.get(undefined) ?? [], renames: undone }, git, () => ({ isSuggested: true }));
  return plan;
}

function addItems(
  plan: Plan,
  work: RestoreWork,
  git: GitPaths,
  doubtOf: (file: string) => Pick<Item, 'during' | 'isSuggested'>,
): void {
  const ofHistory = new Set(plan.items.flatMap(({ moves }) => moves));
  const { moves, renames, blocked } = settle({ ...work, moves: [...work.moves, ...ofHistory] }, git);
  const parents = new Set(
    [...moves.map(({ file }) => file), ...renames.flatMap(({ from, to }) => [from, to])].map((file) =>
      path.dirname(file),
    ),
  );
  const files: Item[] = [];
  for (const move of moves.filter((it) => !ofHistory.has(it))) {
    const { file, from, to } = move;
    if (parents.has(file) && [from.kind, to.kind].includes('absent')) plan.folders.push(move);
    else files.push({ file, moves: [move], renames: [], ...doubtOf(file) });
  }
  const moved = renames.map((rename): Item => ({ file: rename.to, moves: [], renames: [rename], isSuggested: true }));
  plan.items = [...files, ...moved, ...plan.items];
  plan.conflicts = [...plan.conflicts, ...blocked].sort();
  for (const { from, to } of new Set(work.renames).difference(new Set(renames)))
    plan.missed.push([to, `moved to ${path.relative(path.dirname(to), from)}`]);
}
