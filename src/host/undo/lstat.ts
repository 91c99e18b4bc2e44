// What is at a path, without following links.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../lib/errors.ts';
import { entriesIn, readBytes } from '../../lib/files/disk.ts';

export function lstatOf(file: string | Buffer): fs.Stats | 'unreadable' | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? undefined : 'unreadable';
  }
}

/** Node lists a name that is not UTF-8 with U+FFFD in it, and finds nothing under that. This is the path's real form. */
export function undecodablePath(file: string): Buffer | undefined {
  if (!file.includes('\uFFFD') || lstatOf(file) !== undefined) return undefined;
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
    const stats = lstatOf(folder);
    return typeof stats === 'object' && !stats.isDirectory();
  });
}

/** Empty unless it is a readable file. */
export function bytesOf(file: string): Buffer {
  try {
    return readBytes(file);
  } catch {
    return Buffer.alloc(0);
  }
}

/** How much earlier than the event a file's time may be: a tick of the kernel, or 2 s where only seconds are kept. */
export function lagOf(fileTime: number): number {
  return fileTime % 1000 === 0 ? 2000 : 10;
}

/** All that is in a folder, each folder before its content. It does not enter the folder `except`. */
export function pathsBelow(folder: string, except?: string): string[] {
  return entriesIn(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return [file, ...(entry.isDirectory() && file !== except ? pathsBelow(file, except) : [])];
  });
}
