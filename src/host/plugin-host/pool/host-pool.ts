import type { Pool } from './pool.ts';

const HEAP_MB = 2048;

let pool: Promise<Pool> | undefined;
let users = 0;

export interface PoolLease {
  get(): Promise<Pool>;
  warm(this: void): void;
  release(): Promise<void>;
}

/** Every session in the process shares one pool. It starts on first use, and ends with the last session. */
export function leaseHostPool(stateDir: string): PoolLease {
  let isReleased = false;
  users++;
  // Sessions differ in their environments, so the workers get none of it. They find the code cache by this variable.
  const options = { env: { CLAW_CONFIG_HOME: stateDir }, heapMb: HEAP_MB, keepThreads: 0 };
  async function get(): Promise<Pool> {
    if (isReleased) throw new Error('The session is closed.');
    return (pool ??= import('./pool.ts').then(({ createPool }) => createPool(options)));
  }
  return {
    get,
    // A pool that cannot start says so at the first call.
    warm: () =>
      void get()
        .then((threads) => threads.warm())
        .catch(() => {}),
    async release() {
      if (isReleased) return;
      isReleased = true;
      if (--users > 0) return;
      const last = pool;
      pool = undefined;
      await (await last)?.close();
    },
  };
}
