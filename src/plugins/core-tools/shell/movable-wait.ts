import type { ToolContext } from '../../../sdk/index.ts';

/** Waits, unless the person moves what is waited for to the background. That aborts the signal which `wait` gets. */
export async function unlessMoved<T>(
  { host, signal, isSubagent }: ToolContext,
  wait: (signal: AbortSignal) => Promise<T>,
): Promise<T | 'moved'> {
  // A subagent is moved as a whole, with its command.
  if (isSubagent) return wait(signal);
  const moved = Promise.withResolvers<'moved'>();
  const over = new AbortController();
  const withdraw = host.tasks.offerMove(() => moved.resolve('moved'));
  try {
    return await Promise.race([wait(AbortSignal.any([signal, over.signal])), moved.promise]);
  } finally {
    withdraw();
    // Without a reason, Node makes an error and its stack for each command.
    over.abort('The wait is over.');
  }
}
