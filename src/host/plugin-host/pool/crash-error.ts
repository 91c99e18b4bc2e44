import type { WorkerOutcome, WorkerResult } from './task.ts';

/** The thread or process that ran a call is gone. The message is what the code did, as in "ran out of memory". */
export class CrashError extends Error {}

export function resultOf({ result = {}, thrown, crash }: WorkerOutcome): WorkerResult {
  if (crash !== undefined) throw new CrashError(crash);
  if (thrown !== undefined) throw new Error(thrown);
  return result;
}
