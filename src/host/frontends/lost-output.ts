import { codeOf } from '../../lib/errors.ts';

/** Whether a write failed because the pipe, socket or terminal has closed, which needs no telling. */
export function isReaderGone(error: unknown): boolean {
  return ['EPIPE', 'ECONNRESET', 'EIO'].includes(codeOf(error) ?? '');
}
