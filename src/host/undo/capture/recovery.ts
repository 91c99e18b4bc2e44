import { createYield } from '../../../lib/async/yield.ts';
import type { CheckpointOptions } from '../contract.ts';
import { formatsIn, statsOf } from '../storage/archive.ts';
import type { CheckpointStore } from '../storage/store.ts';
import { Attribution } from './attribute.ts';
import { Mirror } from './mirror.ts';
import { Scan } from './scan.ts';

/** While a command runs, the mirror is touched this often. The last touch tells when a killed claw ended. */
export const HEARTBEAT_MS = 100;
/** Its commands outlive it by the time that it takes to stop them. */
const CLEANUP_MS = 1000;

/** Completes the steps of processes that were killed before they had looked at what their commands did. */
export async function recoverKilledRuns(options: CheckpointOptions, store: CheckpointStore): Promise<void> {
  const yieldFn = createYield();
  for (const folder of store.claimAbandonedMirrors()) {
    const endedBy = statsOf(folder).writtenAt + HEARTBEAT_MS + CLEANUP_MS;
    const mirror = new Mirror(options, folder, formatsIn(folder)[0]);
    try {
      const pending = await mirror.load(yieldFn);
      if (pending) {
        const commands = pending.commands.map((command) => ({ ...command, endedAt: command.endedAt ?? endedBy }));
        const scan = new Scan(mirror, { isBaseline: false });
        await scan.run([options.workspace.root, ...mirror.extraRoots()], yieldFn);
        const step = store.writer(pending.step);
        await new Attribution(mirror, step, commands).record(scan.differences, yieldFn).finally(() => step.close());
        mirror.saveEntries();
        mirror.savePending(null);
      }
    } finally {
      mirror.archive.close();
    }
    store.releaseMirror(folder);
  }
}
