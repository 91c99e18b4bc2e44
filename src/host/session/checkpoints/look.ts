// Looks at paths without following links.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../../sdk/errors.ts';

export function lookAt(file: string | Buffer): fs.Stats | 'unreadable' | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? undefined : 'unreadable';
  }
}

/** Node lists a name that is not UTF-8 with U+FFFD in it, and finds nothing under that. This is the path's real form. */
export function undecodablePath(file: string): Buffer | undefined {
  if (!file.includes('\uFFFD') || lookAt(file) !== undefined) return undefined;
  const [folder, name] = [path.dirname(file), path.basename(file)];
  try {
    const raw = fs.readdirSync(folder, 'buffer').find((other) => other.toString() === name);
    return raw && Buffer.concat([Buffer.from(folder + path.sep), raw]);
  } catch {
    return undefined;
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
