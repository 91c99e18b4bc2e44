import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Json } from '../../sdk/index.ts';
import { statOf } from '../../sdk/paths.ts';

/** A larger file is a built program. Its size and times stand in for its bytes, which would slow every start. */
const MAX_HASHED_BYTES = 2_000_000;

/** A digest of a value and of the content of some files. It is the same in every copy of a project. */
export function fingerprint(value: Json, files: readonly string[], root: string): string {
  const contents = [...new Set(files)].toSorted().map((file) => [path.relative(root, file), digestOf(file)]);
  return hash('sha256', JSON.stringify([value, contents]));
}

function digestOf(file: string): string | null {
  const stats = statOf(file);
  if (!stats?.isFile()) return null;
  return stats.size > MAX_HASHED_BYTES ? `${stats.size}@${stats.ctimeMs}` : hash('sha256', fs.readFileSync(file));
}
