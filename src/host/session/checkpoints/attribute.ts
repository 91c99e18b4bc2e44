// Decides which of the differences that a scan found are the work of claw's commands, and puts those in the step.
import { isDuring, lagOf, type Period } from './command-times.ts';
import type { Mirror } from './mirror.ts';
import type { Breathe } from './pacing.ts';
import type { Difference } from './scan.ts';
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
  // A file system uses an inode again, so only its age shows that a file is the same one.
  const isOlder = ({ bornAt }: Difference): boolean => bornAt > 0 && bornAt + lagOf(bornAt) < firstStart;
  const ours = new Set(differences.filter(({ at }) => isExact || isDuring(periods, at)));
  for (const [went, came] of uncapturedRenames([...ours])) {
    if (!isOlder(came)) continue;
    step.rename({ from: mirror.pathOf(went.before.name), to: mirror.pathOf(came.after.name), inode: came.after.inode });
    ours.delete(went);
    ours.delete(came);
  }
  for (const difference of ours) {
    const { before, after } = difference;
    const file = mirror.pathOf(after.name);
    const [from, to] = [before, after].map((entry) => mirror.snapshotOf(entry));
    if (!from || !to) step.miss(file, before.skipped ?? after.skipped ?? 'its copy is damaged');
    // To remove such a file would be to remove the only copy.
    else if (before.kind === 'absent' && after.kind === 'file' && isOlder(difference) && !saved.has(after.inode)) {
      step.miss(file, 'moved here from a place that is not captured');
    } else step.record(file, from, to);
    await breathe();
  }
}

/** Pairs each uncaptured thing that went with a new path that has its inode. */
function uncapturedRenames(differences: Difference[]): [went: Difference, came: Difference][] {
  const gone = differences.filter(({ before, after }) => before.skipped !== undefined && after.kind === 'absent');
  const byInode = new Map(gone.map((went) => [went.before.inode, went]));
  return differences.flatMap((came) => {
    const { before, after } = came;
    const went = byInode.get(after.inode);
    // A folder that is now captured has each of its files judged by itself.
    const isWhole = after.kind !== 'folder' || after.skipped !== undefined;
    return went && before.kind === 'absent' && isWhole ? [[went, came]] : [];
  });
}
