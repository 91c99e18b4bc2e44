import fs from 'node:fs';
import { attempt, codeOf } from '../errors.ts';
import { statOf } from './paths.ts';

/** The result of `read`, or undefined if what it reads is not there. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function namesIn(folder: string): string[] {
  return ifPresent(() => fs.readdirSync(folder)) ?? [];
}

/** A folder's entries, or none if it cannot be listed. */
export function entriesIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Opens a real path for reading. It neither waits on a pipe nor follows a link that has taken the file's place. */
export function openToRead(file: string): number {
  return fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
}

export function readBytes(file: string): Buffer {
  const fd = openToRead(file);
  try {
    return fs.readFileSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** A regular file's text, also through a link. Anything else is empty. */
export function textOrEmpty(file: string): string {
  return statOf(file)?.isFile() ? fs.readFileSync(file, 'utf8') : '';
}

/** The text of a file of settings. An error's message is a clause about "it", for the caller to put after the file's name. */
export function readText(file: string, maxMegabytes = 1): string {
  if (fs.statSync(file).size > maxMegabytes * 1e6)
    throw new Error(`it is larger than the ${maxMegabytes} MB that it may take.`);
  const bytes = fs.readFileSync(file);
  const text = attempt(() => new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  // ASCII that was saved as UTF-16 is valid UTF-8, with a NUL beside each character.
  if (text === undefined || text.includes('\0')) throw new Error('it is not UTF-8 text. Save it as UTF-8.');
  return text;
}

/** Whether this user may use a path in some ways, such as `fs.constants.W_OK`. */
export function permits(access: number, file: string): boolean {
  try {
    fs.accessSync(file, access);
    return true;
  } catch {
    return false;
  }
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
