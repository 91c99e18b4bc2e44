import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import type { Child, ExecOptions, ExecResult, Exit } from '../../sdk/index.ts';

const DEFAULT_MAX_BYTES = 100_000_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** How long the pipes are still read after the exit, when something in the background holds them open. */
const PIPE_GRACE_MS = 100;

export function notStarted(failure: string): ExecResult {
  return { stdout: '', stderr: '', exitCode: null, timedOut: false, truncated: false, failure };
}

/** Feeds a child its input and gathers its output, within the limits that the options set. */
export async function runToEnd(child: Child, options: ExecOptions): Promise<ExecResult> {
  const { input, timeoutMs, signal, maxBytes = DEFAULT_MAX_BYTES } = options;
  const limits = { timedOut: false, truncated: false };
  let stopping: { failure: string; done: Promise<void> } | undefined;
  const stop = (failure: string): void => void (stopping ??= { failure, done: child.stop() });

  function gather(stream: Readable): { chunks: Buffer[]; closed: Promise<void> } {
    const chunks: Buffer[] = [];
    let room = maxBytes;
    stream.on('data', (chunk: Buffer) => {
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room >= 0) return;
      limits.truncated = true;
      stop(`Stopped after ${maxBytes} bytes of output.`);
    });
    return { chunks, closed: new Promise((resolve) => stream.on('close', resolve)) };
  }
  const onTimeout = (): void => {
    limits.timedOut = true;
    stop(`Timed out after ${timeoutMs} ms.`);
  };
  const onAbort = (): void => stop('Cancelled.');

  const [stdout, stderr] = [gather(child.stdout), gather(child.stderr)];
  const timer = timeoutMs ? setTimeout(onTimeout, Math.min(timeoutMs, LONGEST_TIMER_MS)) : undefined;
  signal?.addEventListener('abort', onAbort);
  if (signal?.aborted) onAbort();
  // A program need not read its input.
  child.stdin.on('error', () => {}).end(input);

  const exit = await child.exited;
  clearTimeout(timer);
  signal?.removeEventListener('abort', onAbort);
  await new Promise<unknown>((resolve) => {
    // The immediate lets a loop that was busy for the whole grace read the pipes once more.
    const grace = setTimeout(() => setImmediate(resolve), PIPE_GRACE_MS);
    void Promise.all([stdout.closed, stderr.closed]).then(() => resolve(clearTimeout(grace)));
  });
  for (const stream of [child.stdout, child.stderr]) process.unref(stream.removeAllListeners('data'));
  await stopping?.done;
  return {
    stdout: Buffer.concat(stdout.chunks).toString(),
    stderr: Buffer.concat(stderr.chunks).toString(),
    ...limits,
    ...(stopping ? { exitCode: null, failure: stopping.failure } : exit),
  };
}

export function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ exitCode: null, failure: error.message }));
    child.on('exit', (exitCode, signal) =>
      resolve(signal ? { exitCode, failure: `Killed by ${signal}.` } : { exitCode }),
    );
  });
}
