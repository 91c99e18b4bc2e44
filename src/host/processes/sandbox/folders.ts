import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../../sdk/paths.ts';
import { permits } from '../file-access.ts';

/** A search by name goes breadth first, and stops after this many folders. */
const MAX_FOLDERS = 1000;

/** A folder's entries, or none if it cannot be listed. */
export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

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

/** The entries with certain names in or below some folders, nearest first. */
export function findNamed(tops: readonly string[], isWanted: (name: string) => boolean): string[] {
  const queue = [...tops];
  const found = [];
  for (const folder of queue) {
    const entries = entriesOf(folder);
    const pathOf = ({ name }: fs.Dirent): string => path.join(folder, name);
    found.push(...entries.filter(({ name }) => isWanted(name)).map(pathOf));
    const room = Math.max(0, MAX_FOLDERS - queue.length);
    queue.push(...entries.filter(isWorthEntering).slice(0, room).map(pathOf));
  }
  return found;
}
