import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../../lib/files/paths.ts';
import type { FileDigests, Json } from '../../../sdk/index.ts';

/** A larger file is a built program. Its size and times stand in for its bytes, which would slow every start. */
const MAX_HASHED_BYTES = 2_000_000;

/** A digest of a value and of the content of some files. It is the same in every copy of a project. */
export function fingerprint(value: Json, digests: FileDigests = {}, root = '/'): string {
  const files = Object.keys(digests).toSorted();
  return hash('sha256', JSON.stringify([value, files.map((file) => [path.relative(root, file), digests[file]])]));
}

export function digestsOf(files: readonly string[]): FileDigests {
  return Object.fromEntries(files.map((file) => [file, digestOf(file)]));
}

export function digestOf(file: string): string | null {
  const stats = statOf(file);
  if (!stats?.isFile()) return null;
  try {
    if (stats.size <= MAX_HASHED_BYTES) return hash('sha256', fs.readFileSync(file));
  } catch {
    // A program may be runnable and not readable.
  }
  return `${stats.size}@${stats.ctimeMs}`;
}
