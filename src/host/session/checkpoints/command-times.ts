import * as z from 'zod';

/** When a command began and ended. The end is null while it runs. */
export const periodSchema = z.object({ start: z.number(), end: z.number().nullable() });
export type Period = z.infer<typeof periodSchema>;

/** File times come from a clock that may lag by one tick of the kernel. */
const TICK_MS = 10;
/** Some file systems keep only whole seconds, or every other one. */
const COARSE_TICK_MS = 2000;

/** How much earlier than the event a file's time may be. */
export function lagOf(fileTime: number): number {
  return fileTime % 1000 === 0 ? COARSE_TICK_MS : TICK_MS;
}

export function isDuring(periods: readonly Period[], fileTime: number): boolean {
  return periods.some(({ start, end }) => fileTime + lagOf(fileTime) >= start && fileTime < (end ?? Infinity) + 1);
}
