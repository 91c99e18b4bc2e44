// Carries out the moves of an undo on the disk.
import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../../../sdk/files/replace-file.ts';
import { obstacleAbove } from './look.ts';
import { pacer } from './pacing.ts';
import type { Move, Reversal } from './reverse.ts';
import { hasSameContent, type Snapshot } from './snapshot.ts';

const WRITE_AND_ENTER = 0o300;

export async function perform({ moves, renames }: Reversal, stateDir: string): Promise<void> {
  const breathe = pacer();
  const folderModes = unlockFolders([
    ...moves.map(({ file }) => file),
    ...renames.flatMap(({ from, to }) => [from, to]),
  ]);
  try {
    for (const { from, to } of renames) {
      fs.mkdirSync(path.dirname(to), { recursive: true });
      fs.renameSync(from, to);
    }
    for (const move of moves.toReversed()) {
      clearAway(move);
      await breathe();
    }
    for (const move of moves) {
      putBack(move, stateDir);
      if (move.to.kind === 'folder') folderModes.set(move.file, move.to.mode);
      await breathe();
    }
  } finally {
    // Last, and from the inside out, since a folder's mode may forbid what is done in it.
    for (const [folder, mode] of [...folderModes].sort(([a], [b]) => b.length - a.length)) {
      if (folderStats(folder)) fs.chmodSync(folder, mode);
    }
  }
}

/** Opens the read-only folders that hold some files, and returns the modes that they had. */
function unlockFolders(files: string[]): Map<string, number> {
  const modes = new Map<string, number>();
  for (const folder of new Set(files.map((file) => path.dirname(file)))) {
    const mode = folderStats(folder)?.mode;
    if (mode === undefined || (mode & WRITE_AND_ENTER) === WRITE_AND_ENTER) continue;
    fs.chmodSync(folder, mode | WRITE_AND_ENTER);
    modes.set(folder, mode);
  }
  return modes;
}

/** Undefined unless it is a folder, with no link on the way to it. */
function folderStats(folder: string): fs.Stats | undefined {
  const stats = obstacleAbove(folder) === undefined ? fs.lstatSync(folder, { throwIfNoEntry: false }) : undefined;
  return stats?.isDirectory() ? stats : undefined;
}

function clearAway({ file, from, to }: Move): void {
  if (from.kind === 'absent' || (from.kind === to.kind && to.kind !== 'link')) return;
  requireClearWay(file);
  if (from.kind === 'folder') fs.rmdirSync(file);
  else fs.unlinkSync(file);
}

function putBack({ file, from, to }: Move, stateDir: string): void {
  if (to.kind === 'absent') return;
  requireClearWay(file);
  fs.mkdirSync(to.kind === 'folder' ? file : path.dirname(file), { recursive: true });
  if (to.kind === 'link') fs.symlinkSync(to.bytes, file);
  if (to.kind !== 'file') return;
  if (hasSameContent(from, to)) fs.chmodSync(file, to.mode);
  else if (from.kind === 'file') replaceFile(file, to.bytes, stateDir, to.mode);
  else createFile(file, to);
}

/** No content is at risk here, so thousands of deleted files need not each wait for the disk. */
function createFile(file: string, { bytes, mode }: Snapshot): void {
  const fd = fs.openSync(file, 'wx', 0o600);
  try {
    fs.writeFileSync(fd, bytes);
    fs.fchmodSync(fd, mode);
  } catch (error) {
    fs.rmSync(file);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

function requireClearWay(file: string): void {
  const obstacle = obstacleAbove(file);
  if (obstacle !== undefined) throw new Error(`${obstacle} is no longer a folder, so ${file} was not restored.`);
}
