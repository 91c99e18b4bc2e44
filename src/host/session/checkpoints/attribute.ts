// Decides which of the differences that a scan found are the work of claw's commands, and puts those in the step.
import { PLACEHOLDER_MODE } from '../../../sdk/placeholder.ts';
import { isDuring, lagOf, type Period } from './command-times.ts';
import type { Entry, Mirror } from './mirror.ts';
import type { Breathe } from './pacing.ts';
import type { Difference } from './scan.ts';
import { ABSENT } from './snapshot.ts';
import type { StepWriter } from './step.ts';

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
