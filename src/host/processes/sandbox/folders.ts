import fs from 'node:fs';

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

export function isFolderWith(permission: number, folder: string): boolean {
  try {
    fs.accessSync(folder, permission);
    return fs.statSync(folder).isDirectory();
  } catch {
    return false;
  }
}
