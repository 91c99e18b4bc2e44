import fs from 'node:fs';
import path from 'node:path';
import { lock } from 'proper-lockfile';

/** A holder that died is taken over after this long. A living one keeps its lock fresh. */
const STALE_MS = 10_000;

/** Runs `work` while no other claw holds the lock of this state file, which need not exist. It waits up to 45 s. */
export async function withFileLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const release = await lock(file, {
    realpath: false,
    stale: STALE_MS,
    retries: { retries: 450, minTimeout: 10, maxTimeout: 100 },
    // By default this would crash the process.
    onCompromised() {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
