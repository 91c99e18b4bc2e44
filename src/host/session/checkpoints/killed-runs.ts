import { statsOf } from './archive.ts';
import type { CheckpointOptions } from './contract.ts';
import { Mirror } from './mirror.ts';
import { pacer } from './pacing.ts';
import type { Store } from './store.ts';
import { updateMirror } from './update-mirror.ts';

/** While a command runs, the mirror is touched this often. The last touch tells when a killed claw ended. */
export const HEARTBEAT_MS = 100;

/** Completes the steps of processes that were killed before they had looked at what their commands did. */
export async function recoverKilledRuns(options: CheckpointOptions, store: Store): Promise<void> {
  const breathe = pacer();
  for (const folder of store.claimAbandonedMirrors()) {
    const endedBy = statsOf(folder).writtenAt + 3 * HEARTBEAT_MS;
    const mirror = new Mirror(options, folder);
    try {
      const pending = await mirror.load(breathe);
      if (pending) {
        const periods = pending.periods.map(({ start, end }) => ({ start, end: end ?? endedBy }));
        const step = store.writer(pending.step);
        await updateMirror(mirror, breathe, { commands: { step, periods } }).finally(() => step.close());
        mirror.savePending(null);
      }
    } finally {
      mirror.archive.close();
    }
    store.releaseMirror(folder);
  }
}
