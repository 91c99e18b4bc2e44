// Decides which of the differences that a scan found are the work of claw's commands, and puts those in the step.
import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../../sdk/paths.ts';
import { PLACEHOLDER_MODE } from '../../../sdk/placeholder.ts';
import { isDuring, lagOf, type Period } from './command-times.ts';
import type { Entry, Mirror } from './mirror.ts';
import type { Breathe } from './pacing.ts';
import type { Difference } from './scan.ts';
import { ABSENT } from './snapshot.ts';
import type { StepWriter } from './step.ts';

const MAX_LOOK_MS = 25;

export interface Commands {
  step: StepWriter;
  periods: Period[];
  /** Nothing but these commands has happened since the last scan, so file times need not be asked. */
  isExact?: boolean;
}

export async function attribute(
  mirror: Mirror,
  differences: Difference[],
  commands: Commands,
  breathe: Breathe,
): Promise<void> {
  const { step, periods, isExact } = commands;
  const saved = new Set(differences.filter(({ before }) => before.place).map(({ before }) => before.inode));
  const firstStart = periods[0]?.start ?? 0;
  for (const { before, after, at, bornAt } of differences) {
    if (!(isExact || isDuring(periods, at))) continue;
    const file = mirror.pathOf(after.name);
    const [from, to] = [before, after].map((entry) => (isPlaceholder(entry) ? ABSENT : mirror.snapshotOf(entry)));
    const isOlder = bornAt > 0 && bornAt + lagOf(bornAt) < firstStart;
    if (!from || !to) step.miss(file, before.skipped ?? after.skipped ?? 'its copy is damaged');
    // To remove such a file would be to remove the only copy.
    else if (before.kind === 'absent' && after.kind === 'file' && isOlder && !saved.has(after.inode)) {
      step.miss(file, 'moved here from a place that is not captured');
    } else step.record(file, from, to);
    await breathe();
  }
}

function isPlaceholder({ kind, mode }: Entry): boolean {
  return kind === 'folder' && (mode & 0o1777) === PLACEHOLDER_MODE;
}

/** Notes what the commands changed in git's data and deep in skipped folders, as far as a short look shows. */
export function noteChangesOutOfSight(mirror: Mirror, { step, periods }: Commands): void {
  const isChanged = (file: string): boolean => isDuring(periods, statOf(file)?.ctimeMs ?? 0);
  if (isChanged(mirror.pathOf('.git/logs/HEAD')))
    step.miss(mirror.pathOf('.git'), 'commits and branches stay as they are');
  const skipped = [...mirror.entries.values()].filter(
    ({ kind, skipped }) => kind === 'folder' && skipped !== undefined,
  );
  const end = performance.now() + MAX_LOOK_MS;
  for (const [index, { name, skipped: reason = '' }] of skipped.entries()) {
    const deadline = performance.now() + (end - performance.now()) / (skipped.length - index);
    const folder = mirror.pathOf(name);
    if (filesIn(folder, deadline).some((file) => !step.has(file) && isChanged(file))) step.miss(folder, reason);
  }
}

function* filesIn(top: string, deadline: number): Generator<string> {
  const folders = [top];
  for (const folder of folders) {
    for (const entry of performance.now() < deadline ? entriesOf(folder) : []) {
      if (performance.now() > deadline) return;
      if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
      else if (entry.isFile()) yield path.join(folder, entry.name);
    }
  }
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
