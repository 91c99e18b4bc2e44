// Makes a set of moves fit together: a file needs the folders above it, and a folder goes only when it is empty.
import path from 'node:path';
import { entriesIn } from '../../../lib/files/disk.ts';
import type { GitPaths } from '../git/paths.ts';
import { obstacleAbove } from '../lstat.ts';
import type { Rename } from '../storage/step.ts';
import { possibleRenames } from './renames.ts';
import type { Move } from './reverse.ts';

/** A file is written under this name first, so that a kill leaves no part of one under its own. */
export const TEMPORARY = '.claw-undo.tmp';

export interface RestoreWork {
  /** Each folder comes before what is in it. */
  moves: Move[];
  renames: Rename[];
}

/** `blocked` are the paths of the moves that something else is in the way of. */
export function settle(wanted: RestoreWork, git: GitPaths): RestoreWork & { blocked: string[] } {
  const moves = new Map<string, Move>();
  const blocked: string[] = [];
  for (const move of wanted.moves.toSorted((a, b) => (a.file < b.file ? -1 : 1))) {
    const obstacle = obstacleAbove(move.file);
    if (obstacle === undefined || moves.get(obstacle)?.to.kind === 'folder') moves.set(move.file, move);
    else blocked.push(move.file);
  }
  // A rename could put a hook there, with content that claw has never seen.
  const renames = possibleRenames(
    wanted.renames.filter(({ to }) => !git.of(to)),
    moves,
  );
  const leaving = new Set(renames.map(({ from }) => from));
  const willGo = (file: string): boolean => leaving.has(file) || moves.get(file)?.to.kind === 'absent';
  for (const { file, from, to } of [...moves.values()].reverse()) {
    if (from.kind !== 'folder' || to.kind === 'folder') continue;
    const isObjects = git.of(file)?.name === 'objects';
    const isEmptied = isObjects
      ? willGo(path.dirname(file))
      : entriesIn(file).every(({ name }) => name === TEMPORARY || willGo(path.join(file, name)));
    if (isEmptied) continue;
    moves.delete(file);
    if (to.kind !== 'absent') blocked.push(file);
  }
  return { moves: [...moves.values()], renames, blocked };
}
