import type { Plugin } from '../../sdk/index.ts';
import { runJob, type Job, type JobContext, type JobResult } from '../../sdk/runner/job.ts';

/** Enough for a tool to stop its processes or finish a write. */
const CANCEL_GRACE_MS = 5000;

/** Code on this thread cannot be stopped. If it ignores a cancel, it is left behind so that the turn can end. */
export async function runOnMainThread(
  plugin: Plugin,
  job: Job,
  context: Omit<JobContext, 'options'>,
): Promise<JobResult> {
  const abandoned = Promise.withResolvers<never>();
  let timer: NodeJS.Timeout | undefined;
  function startGrace(): void {
    const error = new Error('It did not stop when it was cancelled, and may still be running.');
    timer = setTimeout(abandoned.reject, CANCEL_GRACE_MS, error);
  }
  if (context.signal.aborted) startGrace();
  context.signal.addEventListener('abort', startGrace);
  try {
    return await Promise.race([runJob(plugin, job, { ...context, options: {} }), abandoned.promise]);
  } finally {
    context.signal.removeEventListener('abort', startGrace);
    clearTimeout(timer);
  }
}
