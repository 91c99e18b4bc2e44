import fs from 'node:fs';
import path from 'node:path';
import { entriesIn } from './disk.ts';
import { permits } from './file-access.ts';
import { statOf } from './paths.ts';

/** A search by name goes breadth first, and stops after this many folders. */
const MAX_FOLDERS = 1000;

/** Searches do not enter these: they are large, and hold nothing that the user put there. */
export function isWorthEntering(entry: fs.Dirent): boolean {
  return entry.isDirectory() && entry.name !== '.git' && entry.name !== 'node_modules';
}

export function isFolderWith(access: number, folder: string): boolean {
  return statOf(folder)?.isDirectory() === true && permits(access, folder);
}

/** Whether nothing is there. A path behind a locked folder only seems to be absent. */
export function isAbsent(file: string): boolean {
  try {
    return fs.statSync(file, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

/** What is at a path, without following a link there. */
export function linkStatOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The folders in or below `tops`, and outside `skipped`, that hold an entry with a wanted name. Nearest first. */
export function foldersHolding(
  tops: readonly string[],
  isWanted: (name: string) => boolean,
  skipped: string,
): string[] {
  const queue = [...tops];
  const found: string[] = [];
  for (const folder of queue) {
    const entries = entriesIn(folder);
    if (entries.some(({ name }) => isWanted(name))) found.push(folder);
    const below = entries.filter(isWorthEntering).map(({ name }) => path.join(folder, name));
    queue.push(...below.filter((other) => other !== skipped).slice(0, Math.max(0, MAX_FOLDERS - queue.length)));
  }
  return found;
}
