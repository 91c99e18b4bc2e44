// Carries out the moves of an undo on the disk. It can be stopped at any point, and what is left can be worked out again.
import fs from 'node:fs';
import path from 'node:path';
import { createYield } from '../../../lib/async/yield.ts';
import { replaceFile } from '../../../lib/files/replace-file.ts';
import { messageOf } from '../../../sdk/index.ts';
import type { GitPaths } from '../git/paths.ts';
import { withoutPackedRefs } from '../git/refs.ts';
import { bytesOf, lstatOf, obstacleAbove } from '../lstat.ts';
import type { ObjectBackup } from '../storage/git-objects.ts';
import { hasSameContent, type FileSnapshot } from '../storage/snapshot.ts';
import { diskReader } from './disk.ts';
import type { Move } from './reverse.ts';
import { TEMPORARY, type RestoreWork } from './settle.ts';

const WRITE_AND_ENTER = 0o300;

export interface PerformContext {
  stateDir: string;
  git: GitPaths;
  backupOf(objects: string): ObjectBackup;
  /** The objects that a repository has lost since then come back. */
  since: number;
}

/** Goes on past a path that fails. Resolves to those, each with its error. */
export async function perform({ moves, renames }: RestoreWork, context: PerformContext): Promise<Map<string, string>> {
  const { git, stateDir, backupOf, since } = context;
  const yieldFn = createYield();
  const failures = new Map<string, string>();
  const attempt = async (file: string, work: () => unknown): Promise<void> => {
    try {
      if (!failures.has(file)) await work();
    } catch (error) {
      failures.set(file, messageOf(error));
    }
    await yieldFn();
  };
  const read = diskReader(git);
  /** The step holds a copy of `from`, and of nothing that has come since. */
  const requireUnchanged = ({ file, from }: Move): void => {
    const now = read(file);
    if (now.kind !== 'absent' && !hasSameContent(now, from)) throw new Error('it has just changed');
  };

  const folderModes = new Map<string, number>();
  const files = [...moves.map(({ file }) => file), ...renames.flatMap(({ from, to }) => [from, to])];
  for (const folder of new Set(files.map((file) => path.dirname(file))))
    await attempt(folder, () => prepare(folder, folderModes));
  for (const { from, to } of renames) await attempt(to, () => rename(from, to));
  const byRepository = Map.groupBy(moves, ({ file }) => git.of(file)?.commonDir);
  for (const [commonDir, ofRepository] of byRepository) {
    if (commonDir !== undefined) await attempt(commonDir, () => unpackRemovedRefs(commonDir, ofRepository, context));
  }
  for (const move of moves.toReversed()) {
    const { file, from, to } = move;
    if (from.kind === 'absent' || (from.kind === to.kind && to.kind !== 'link')) continue;
    await attempt(file, async () => {
      requireUnchanged(move);
      requireClearWay(file);
      if (from.kind !== 'folder') return fs.rmSync(file, { force: true });
      if (git.of(file)?.name !== 'objects') return fs.rmdirSync(file);
      if (!(await backupOf(file).update(yieldFn))) throw new Error('its objects are too large to keep a copy of');
      fs.rmSync(file, { recursive: true });
    });
  }
  for (const [commonDir, ofRepository] of byRepository) {
    if (commonDir === undefined || ofRepository.every(({ to }) => to.kind === 'absent')) continue;
    const objects = path.join(commonDir, 'objects');
    await attempt(objects, () => backupOf(objects).restore(since, yieldFn));
  }
  for (const move of moves) {
    const { file, to } = move;
    const commonDir = git.of(file)?.commonDir;
    // No ref may come back before its objects.
    if (to.kind === 'absent' || (commonDir !== undefined && failures.has(path.join(commonDir, 'objects')))) continue;
    await attempt(file, () => {
      if (to.kind !== 'folder') requireUnchanged(move);
      putBack(move, stateDir);
      if (to.kind === 'folder') folderModes.set(file, to.mode);
    });
  }
  // Last, and from the inside out, since a folder's mode may forbid what is done in it.
  for (const [folder, mode] of [...folderModes].sort(([a], [b]) => b.length - a.length)) {
    await attempt(folder, () => folderStats(folder) && fs.chmodSync(folder, mode));
  }
  return failures;
}

/** Opens a read-only folder and notes the mode that it had. It also clears away what a killed undo left there. */
function prepare(folder: string, modes: Map<string, number>): void {
  const mode = folderStats(folder)?.mode;
  if (mode === undefined) return;
  if ((mode & WRITE_AND_ENTER) !== WRITE_AND_ENTER) {
    fs.chmodSync(folder, mode | WRITE_AND_ENTER);
    modes.set(folder, mode);
  }
  fs.rmSync(path.join(folder, TEMPORARY), { force: true });
}

/** Undefined unless it is a folder, with no link on the way to it. */
function folderStats(folder: string): fs.Stats | undefined {
  const stats = obstacleAbove(folder) === undefined ? lstatOf(folder) : undefined;
  return typeof stats === 'object' && stats.isDirectory() ? stats : undefined;
}

function rename(from: string, to: string): void {
  requireClearWay(to);
  if (lstatOf(to) !== undefined) throw new Error('it has just changed');
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.renameSync(from, to);
}

/** Otherwise the removal of a ref's file would bring its packed value to light. */
function unpackRemovedRefs(commonDir: string, moves: Move[], { git, stateDir }: PerformContext): void {
  const file = path.join(commonDir, 'packed-refs');
  if (moves.some((move) => move.file === file)) return;
  const names = moves.flatMap((move) => (move.to.kind === 'absent' ? (git.of(move.file)?.name ?? []) : []));
  const packed = bytesOf(file);
  const rest = withoutPackedRefs(packed, new Set(names));
  if (rest.length === packed.length) return;
  requireClearWay(file);
  replaceFile(file, rest, stateDir);
}

function putBack({ file, from, to }: Move, stateDir: string): void {
  requireClearWay(file);
  fs.mkdirSync(to.kind === 'folder' ? file : path.dirname(file), { recursive: true });
  if (to.kind === 'link') fs.symlinkSync(to.bytes, file);
  if (to.kind !== 'file') return;
  if (lstatOf(file) === undefined) createFile(file, to);
  else if (hasSameContent(from, to)) fs.chmodSync(file, to.mode);
  else replaceFile(file, to.bytes, stateDir, to.mode);
}

/** No content is at risk here, so thousands of deleted files need not each wait for the disk. */
function createFile(file: string, { bytes, mode }: FileSnapshot): void {
  const temporary = path.join(path.dirname(file), TEMPORARY);
  try {
    fs.writeFileSync(temporary, bytes, { flag: 'wx', mode: 0o600 });
    fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function requireClearWay(file: string): void {
  const obstacle = obstacleAbove(file);
  if (obstacle !== undefined) throw new Error(`${obstacle} is no longer a folder`);
}
