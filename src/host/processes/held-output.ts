import { PassThrough, pipeline, type Readable } from 'node:stream';
import type { Child } from '../../sdk/index.ts';

/** Keeps a child's output until someone reads it. execa throws away what has no reader by the next tick. */
export function withHeldOutput<T extends Child>(child: T): T {
  const hold = (stream: Readable): Readable =>
    pipeline(
      stream,
      new PassThrough().on('error', () => {}),
      () => {},
    );
  return { ...child, stdout: hold(child.stdout), stderr: hold(child.stderr) };
}
