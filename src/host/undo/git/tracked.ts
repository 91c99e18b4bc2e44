import path from 'node:path';
import { entriesIn } from '../../../lib/files/disk.ts';
import { bytesOf, lstatOf } from '../lstat.ts';
import { parseIndex } from './index-file.ts';

let last: { stamp: string; files: Set<string> } | undefined;

/** The files in a repository's index, as absolute paths. */
export function trackedFiles(root: string, gitDir: string): Set<string> {
  const stats = lstatOf(path.join(gitDir, 'index'));
  const stamp = typeof stats === 'object' ? `${root} ${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
  if (last?.stamp === stamp) return last.files;
  const parts = entriesIn(gitDir).filter(({ name }) => name === 'index' || name.startsWith('sharedindex.'));
  const names = parts
    .flatMap(({ name }) => parseIndex(bytesOf(path.join(gitDir, name)))?.entries ?? [])
    .map(({ name }) => Buffer.from(name, 'latin1').toString())
    // A command can write any name into the index.
    .filter((name) => !/(^|\/)(\.{0,2})(\/|$)/.test(name));
  last = { stamp, files: new Set(names.map((name) => `${root}/${name}`)) };
  return last.files;
}
