// A session keeps a note of the watched files on disk, and removes it when it ends. One that is left tells of a kill.
import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../lib/files/disk.ts';
import { isAbandoned, OWNER } from '../../lib/files/owner.ts';
import { statOf } from '../../lib/files/paths.ts';
import { randomId } from '../../lib/random-id.ts';
import type { Workspace } from '../../sdk/index.ts';

const folderOf = ({ projectStateDir }: Workspace): string => path.join(projectStateDir, 'watching');

export function newNoteFile(workspace: Workspace): string {
  return path.join(folderOf(workspace), `${OWNER}-${randomId()}.json`);
}

export function abandonedNotes(workspace: Workspace): string[] {
  const folder = folderOf(workspace);
  const names = statOf(folder)?.isDirectory() ? namesIn(folder) : [];
  return names.filter(isAbandoned).map((name) => path.join(folder, name));
}

export function removeNote(file: string): void {
  try {
    fs.rmSync(file, { force: true });
  } catch {
    // A note that stays only has a later session look once more.
  }
}
