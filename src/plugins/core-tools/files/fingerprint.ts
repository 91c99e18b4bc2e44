import { createHash } from 'node:crypto';

/** A larger file cannot be changed by the file tools, so a read need not fingerprint it. */
export const MAX_EDIT_BYTES = 64 * 2 ** 20;

export function fingerprint(chunks: Iterable<Uint8Array>): string {
  const hash = createHash('sha1');
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('base64url');
}
