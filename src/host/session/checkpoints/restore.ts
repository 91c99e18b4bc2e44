import path from 'node:path';
import { diffView } from '../../../sdk/files/diff-view.ts';
import { decode, isBinary } from '../../../sdk/files/file-text.ts';
import type { Restoration, View, Workspace } from '../../../sdk/index.ts';
import { shortPath } from '../../../sdk/paths.ts';
import type { CheckpointOptions } from './contract.ts';
import { recoverKilledRuns } from './killed-runs.ts';
import { obstacleAbove } from './look.ts';
import { perform } from './perform.ts';
import { isPossible } from './renames.ts';
import { reverse, type Move } from './reverse.ts';
import { ABSENT, hasSameContent, isSame, snapshotOf } from './snapshot.ts';
import type { Step, StepHeader } from './step.ts';
import { Store } from './store.ts';

const MAX_DIFFS = 50;
const MAX_LABEL = 60;
const STEP_NAMES = { prompt: 'the prompt', undo: 'the last undo of', rewind: 'the rewind to' };

export async function planUndo(options: CheckpointOptions, count: number): Promise<Restoration | undefined> {
  const store = await openStore(options);
  const id = options.conversationId();
  const own = lastSteps(
    store.newestSteps().filter((step) => step.conversationId === id),
    count,
  );
  const steps = own.length > 0 ? own : lastSteps(store.newestSteps(), count);
  const [oldest] = steps;
  if (!oldest) return undefined;
  const subject = steps.length > 1 ? `${steps.length} steps, starting with ${describe(oldest)}` : describe(oldest);
  // The new step belongs with the one that it takes back, wherever the undo was run.
  const plan = await restoration(options.workspace, steps, {
    kind: 'undo',
    conversationId: oldest.conversationId,
    label: oldest.label,
  });
  return { ...plan, subject, position: own.find((step) => step.position !== undefined)?.position };
}

export async function planRewind(
  options: CheckpointOptions,
  promptIds: string[],
  first: { text: string; at: number },
): Promise<Restoration> {
  const store = await openStore(options);
  const id = options.conversationId();
  // A fork shares its earlier prompts with another conversation.
  const isWanted = (step: Step): boolean =>
    promptIds.includes(step.promptId ?? '') || (step.conversationId === id && step.at > first.at);
  const steps = promptIds.length === 0 ? [] : store.newestSteps().filter(isWanted).toArray().reverse();
  const plan = await restoration(options.workspace, steps, { kind: 'rewind', conversationId: id, label: first.text });
  if (promptIds.length > 0 && store.prunedUntil() >= first.at)
    plan.uncaptured.push('The oldest changes, whose checkpoints have been removed');
  return { ...plan, subject: `everything since ${quoted(first.text)}` };
}

async function openStore(options: CheckpointOptions): Promise<Store> {
  const store = new Store(options.workspace);
  await recoverKilledRuns(options, store);
  return store;
}

/** What was not captured counts too. Otherwise an undo would pass over such a prompt, and take back an earlier one. */
function isChanging({ changes, renames, missed, position }: Step): boolean {
  return changes.length + renames.length + missed.size > 0 || position !== undefined;
}

/** Oldest first. */
function lastSteps(newestFirst: IteratorObject<Step>, count: number): Step[] {
  return newestFirst.filter(isChanging).take(count).toArray().reverse();
}

function describe({ kind, label }: StepHeader): string {
  return `${STEP_NAMES[kind]} ${quoted(label)}`;
}

function quoted(text: string): string {
  const line = text.trim().replaceAll(/\s+/g, ' ');
  return `"${line.length > MAX_LABEL ? `${line.slice(0, MAX_LABEL)}…` : line}"`.toWellFormed();
}

async function restoration(
  workspace: Workspace,
  steps: Step[],
  header: Omit<StepHeader, 'at'>,
): Promise<Omit<Restoration, 'subject'>> {
  const reversal = await reverse(steps);
  const { moves, conflicts, renames, stranded } = reversal;
  const nameOf = (file: string): string => shortPath(file, workspace);
  const parents = new Set(moves.map(({ file }) => path.dirname(file)));
  const shown = moves.filter(({ file }) => !parents.has(file));
  const paths = [...shown.map(({ file }) => file), ...renames.map(({ to }) => to)].map(nameOf);
  const diffs = [
    ...shown.slice(0, MAX_DIFFS).map((move) => viewOf(nameOf(move.file), move)),
    ...renames.slice(0, MAX_DIFFS).map(({ from, to }) => textView(`${nameOf(from)} is moved back to ${nameOf(to)}`)),
  ];
  if (paths.length > diffs.length) diffs.push(textView(`…and ${paths.length - diffs.length} more files.`));
  const missed = new Map(steps.flatMap((step) => [...step.missed]));
  for (const { from, to } of stranded) missed.set(to, `moved to ${nameOf(from)}`);
  return {
    paths,
    conflicts: conflicts.map(nameOf),
    uncaptured: [...missed].map(([file, why]) => `${nameOf(file)} (${why})`),
    diffs,
    async apply(position) {
      const stale = moves.find(hasMovedOn)?.file ?? renames.find((rename) => !isPossible(rename))?.from;
      if (stale) throw new Error(`${nameOf(stale)} has just changed, so nothing was taken back. Try again.`);
      const store = new Store(workspace);
      const step = store.writer({ ...header, label: header.label.slice(0, 200), at: store.nextTime(), position });
      try {
        // All is saved before anything is touched.
        if (position !== undefined) step.open();
        for (const { file, from, to } of moves) step.record(file, from, to);
        for (const rename of renames) step.rename(rename);
      } finally {
        step.close();
      }
      await perform(reversal, workspace.stateDir);
      store.prune();
    },
  };
}

function hasMovedOn({ file, from }: Move): boolean {
  return !isSame(obstacleAbove(file) === undefined ? snapshotOf(file) : ABSENT, from);
}

function viewOf(name: string, { from, to }: Move): View {
  const isText = [from, to].every(({ kind, bytes }) => kind === 'absent' || (kind === 'file' && !isBinary(bytes)));
  if (isText && from.hash !== to.hash) return diffView(name, decode(from.bytes), decode(to.bytes));
  if (hasSameContent(from, to))
    return textView(`${name}: mode ${from.mode.toString(8)} goes back to ${to.mode.toString(8)}`);
  return textView(`${name}: the ${to.kind === 'absent' ? `${from.kind} is removed` : `${to.kind} is restored`}`);
}

function textView(text: string): View {
  return { type: 'text', text };
}
