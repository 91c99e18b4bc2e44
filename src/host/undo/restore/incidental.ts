// A file that claw changed, and that also changed during a test run or a job.
import { isSame, type FileSnapshot } from '../storage/snapshot.ts';
import type { FileChange } from '../storage/step.ts';
import { withoutChanges } from './reverse.ts';
import type { VersionReader } from './versions.ts';

export function splitIncidental(changes: FileChange[]): { own: FileChange[]; incidental: FileChange[] } {
  const { own = [], incidental = [] } = Object.groupBy(changes, (it) => (it.isIncidental ? 'incidental' : 'own'));
  return { own, incidental };
}

/**
 * What rewrites or moves claw's own lines during a test run is most likely a formatter, and to keep it would keep claw's
 * lines too. So it counts as claw's. A job runs for too long to say so.
 */
export function withRewritesAsOwn(changes: FileChange[], now: FileSnapshot, versions: VersionReader): FileChange[] {
  const { own, incidental } = splitIncidental(changes);
  if (own.length === 0 || incidental.every(({ command }) => command?.isBackground)) return changes;
  const whole = withoutChanges(changes, now, versions);
  const first = withoutChanges(own, now, versions);
  const rest = withoutChanges(incidental, first.to, versions);
  const areApart = !first.isConflict && !rest.isConflict && isSame(rest.to, whole.to);
  if (areApart || whole.isConflict) return changes;
  return changes.map((change) => ({ ...change, isIncidental: change.isIncidental && change.command?.isBackground }));
}
