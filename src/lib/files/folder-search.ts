import fs from 'node:fs';
import path from 'node:path';
import { entriesIn } from './disk.ts';

/** A search by name goes breadth first, and stops after this many folders. */
const MAX_FOLDERS = 1000;

/** Searches do not enter these: they are large, and hold nothing that the user put there. */
export function isWorthEntering(entry: fs.Dirent): boolean {
  return entry.isDirectory() && entry.name !== '.git' && entry.name !== 'node_modules';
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
