// A note in the state folder for each write in progress, from which the next start cleans up after a crash.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { ifPresent, namesIn, readBytes } from './disk.ts';
import { isAbandoned, OWNER } from './owner.ts';

const noteSchema = z.union([
  z.object({ version: z.literal(1), temporary: z.string() }),
  z.object({ version: z.literal(1), file: z.string(), before: z.base64(), after: z.base64() }),
]);
type Note = z.infer<typeof noteSchema>;

let count = 0;

/** A name that no other write has, in this process or another. */
export function nextWriteId(): string {
  return `${OWNER}.${count++}`;
}

/** Saves a note, and returns the way to remove it. */
export function saveNote(stateDir: string, id: string, note: Note): () => void {
  const file = path.join(stateDir, 'writes', id);
  const remove = (): void => ifPresent(() => fs.unlinkSync(file));
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  try {
    fs.writeFileSync(file, JSON.stringify(note), { mode: 0o600, flush: 'file' in note });
  } catch (error) {
    remove();
    throw error;
  }
  return remove;
}

/** Sets a file's content through its inode, so that every hard link sees it. */
export function overwrite(file: string, bytes: Uint8Array): void {
  const fd = fs.openSync(file, 'r+');
  try {
    fs.writeFileSync(fd, bytes);
    fs.ftruncateSync(fd, bytes.length);
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Finishes the clean-up of each write whose process died. The result has a line for each thing to tell the person. */
export function recoverInterruptedWrites(stateDir: string): string[] {
  const folder = path.join(stateDir, 'writes');
  return namesIn(folder)
    .filter(isAbandoned)
    .flatMap((name) => {
      try {
        const note = readNote(path.join(folder, name));
        const news = note ? recover(note, path.join(folder, `saved-${name}`)) : [];
        fs.rmSync(path.join(folder, name), { force: true });
        return news;
      } catch (error) {
        return [`An interrupted write could not be cleaned up: ${messageOf(error)}`];
      }
    });
}

function readNote(file: string): Note | undefined {
  const text = ifPresent(() => fs.readFileSync(file, 'utf8'));
  // A note that was cut short means that the write never began.
  return text?.endsWith('}') ? noteSchema.parse(JSON.parse(text)) : undefined;
}

function recover(note: Note, spareFile: string): string[] {
  if ('temporary' in note) {
    fs.rmSync(note.temporary, { force: true });
    return [];
  }
  const [before, after] = [Buffer.from(note.before, 'base64'), Buffer.from(note.after, 'base64')];
  const now = ifPresent(() => readBytes(note.file));
  if (!now || now.equals(before) || now.equals(after)) return [];
  const isTorn = now.length >= before.length && now.every((byte, at) => byte === before[at] || byte === after[at]);
  if (isTorn && fs.realpathSync(note.file) === note.file) {
    overwrite(note.file, before);
    return [`A write to ${note.file} was interrupted. The file has its earlier content again.`];
  }
  fs.writeFileSync(spareFile, before, { mode: 0o600 });
  return [`A write to ${note.file} was interrupted, and it has changed since. Its earlier content is in ${spareFile}.`];
}
