import fs from 'node:fs';
import { statOf } from '../../../sdk/paths.ts';
import { permits } from '../file-access.ts';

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

/** What is at a path, without following a link there. */
export function linkStatOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
