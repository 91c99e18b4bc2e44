// Looks at paths without following links.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../../sdk/errors.ts';

export function lookAt(file: string): fs.Stats | 'unreadable' | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? undefined : 'unreadable';
  }
}

/** From the outermost in. */
export function foldersAbove(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [...foldersAbove(parent), parent];
}

/** The outermost thing above `file` that is not a folder. */
export function obstacleAbove(file: string): string | undefined {
  return foldersAbove(file).find((folder) => {
    const stats = lookAt(folder);
    return typeof stats === 'object' && !stats.isDirectory();
  });
}
