import { setImmediate } from 'node:timers/promises';

/** Called between small pieces of work. It returns a promise when it is time to let other things run. */
export type YieldFn = () => Promise<void> | undefined;

const SLICE_MS = 3;

/** `pause` adds a longer wait, or stops the work by throwing. */
export function createYield(pause?: () => Promise<void>): YieldFn {
  let sliceEnd = performance.now() + SLICE_MS;
  async function rest(): Promise<void> {
    await setImmediate();
    await pause?.();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return () => (performance.now() > sliceEnd ? rest() : undefined);
}
