// What is not captured cannot be written back. But if a command only moved it, as with its folder, it can be moved back.
import { foldersAbove, lstatOf, obstacleAbove } from '../lstat.ts';
import type { Rename } from '../storage/step.ts';
import type { Move } from './reverse.ts';

/** The renames that lead back over `done`, which are in the order in which they happened. */
export function renamesBack(done: Rename[]): Rename[] {
  const back = new Map<number, Rename>();
  for (const { from, to, inode } of done) back.set(inode, { from: to, to: back.get(inode)?.to ?? from, inode });
  return [...back.values()].filter(({ from, to }) => from !== to);
}

/** Whether the same thing is still where it was left, and its way is free. */
export function isPossible({ from, to, inode }: Rename): boolean {
  const stats = lstatOf(from);
  const isThere = typeof stats === 'object' && stats.ino === inode;
  return isThere && lstatOf(to) === undefined && (obstacleAbove(from) ?? obstacleAbove(to)) === undefined;
}

/** The renames that can be made beside `moves`, and beside each other. */
export function possibleRenames(renames: Rename[], moves: Map<string, Move>): Rename[] {
  if (renames.length === 0) return [];
  const taken = new Set(moves.keys().flatMap((file) => [...foldersAbove(file), file]));
  const staysAFolder = (folder: string): boolean => (moves.get(folder)?.to.kind ?? 'folder') === 'folder';
  return renames.filter((rename) => {
    const { from, to } = rename;
    const isFree = !taken.has(from) && !taken.has(to) && foldersAbove(to).every(staysAFolder);
    taken.add(to);
    return isFree && isPossible(rename);
  });
}
