import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../errors.ts';
import { readBytes } from './disk.ts';
import { nextWriteId, overwrite, saveNote } from './write-journal.ts';

/** A closed folder, another user's file or a mount point: the file may still be writable where it is. */
const CANNOT_RENAME = new Set(['EACCES', 'EPERM', 'EBUSY', 'EROFS', 'EXDEV']);
const [EXT4, BTRFS] = [0xef53, 0x9123683e];

/** Gives the real path `file` new content, all or nothing. It keeps its owner and hard links, and by default its mode. */
export function replaceFile(file: string, bytes: Uint8Array, stateDir: string, mode?: number): void {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  if (!old) fs.mkdirSync(path.dirname(file), { recursive: true });
  if (!old || old.nlink === 1) {
    try {
      return renameIntoPlace(file, bytes, stateDir, old, mode);
    } catch (error) {
      if (!old || !CANNOT_RENAME.has(codeOf(error) ?? '')) throw error;
    }
  }
  writeInPlace(file, bytes, stateDir);
  if (mode !== undefined && mode !== (old.mode & 0o7777)) fs.chmodSync(file, mode);
}

function renameIntoPlace(file: string, bytes: Uint8Array, stateDir: string, old?: fs.Stats, mode = old?.mode): void {
  const id = nextWriteId();
  const temporary = path.join(path.dirname(file), `.claw-${id}.tmp`);
  const removeNote = noteTemporary(stateDir, id, temporary);
  try {
    const fd = fs.openSync(temporary, 'wx', mode === undefined ? 0o666 : 0o600);
    try {
      fs.writeFileSync(fd, bytes);
      if (old) fs.fchownSync(fd, old.uid, old.gid);
      if (mode !== undefined) fs.fchmodSync(fd, mode & 0o7777);
      if (!old || !ordersReplacements(temporary)) fs.fdatasyncSync(fd);
    } finally {
      fs.closeSync(fd);
    }
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  } finally {
    removeNote?.();
  }
}

/** ext4 and Btrfs reserve space as a file is written, and commit its data before a rename that replaces another. */
function ordersReplacements(file: string): boolean {
  return process.platform === 'linux' && [EXT4, BTRFS].includes(fs.statfsSync(file).type);
}

function noteTemporary(stateDir: string, id: string, temporary: string): (() => void) | undefined {
  try {
    return saveNote(stateDir, id, { version: 1, temporary });
  } catch {
    // The note only serves tidiness, so an unwritable state folder does not stop the write.
    return undefined;
  }
}

function writeInPlace(file: string, bytes: Uint8Array, stateDir: string): void {
  fs.accessSync(file, fs.constants.W_OK);
  const before = readBytes(file);
  const after = Buffer.from(bytes).toString('base64');
  const removeNote = saveNote(stateDir, nextWriteId(), { version: 1, file, before: before.toString('base64'), after });
  try {
    overwrite(file, bytes);
  } catch (error) {
    // If this fails too, the note stays for the next start.
    if (!readBytes(file).equals(before)) overwrite(file, before);
    removeNote();
    throw error;
  }
  removeNote();
}
