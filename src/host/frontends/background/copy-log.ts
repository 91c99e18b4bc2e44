import fs from 'node:fs';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isActive, type TaskStore } from './tasks.ts';

const POLL_MS = 200;

/** Copies a task's log, and with `follow` goes on until its work has ended. */
export async function copyLog(store: TaskStore, id: string, output: Writable, follow: boolean): Promise<void> {
  async function* chunks(): AsyncGenerator<Buffer> {
    for (let start = 0; ; await sleep(POLL_MS)) {
      // Asked before reading, so that the last read comes after the last write.
      const goesOn = follow && (await store.get(id).then((task) => task !== undefined && isActive(task)));
      const log = fs.createReadStream(store.logOf(id), { start });
      yield* log;
      start += log.bytesRead;
      if (!goesOn) return;
    }
  }
  await pipeline(chunks, output, { end: false });
}
