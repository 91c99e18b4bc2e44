// Notes what commands changed where the mirror does not reach, as far as a short look shows.
import fs from 'node:fs';
import path from 'node:path';
import { isInside, statOf } from '../../../sdk/paths.ts';
import type { Commands } from './attribute.ts';
import { isDuring } from './command-times.ts';
import type { Mirror } from './mirror.ts';
import { HISTORY } from './scan.ts';

const MAX_LOOK_MS = 25;

export function noteChangesOutOfSight(mirror: Mirror, { step, periods }: Commands): void {
  const isChanged = (file: string): boolean => isDuring(periods, statOf(file)?.ctimeMs ?? 0);
  const added = mirror.boundary().writable.filter((folder) => !isInside(folder, mirror.workspace.root));
  const unwatched = added.map((folder) => ({ folder, reason: 'outside the project' }));
  for (const { name, kind, skipped } of mirror.entries.values()) {
    if (skipped === undefined) continue;
    const file = mirror.pathOf(name);
    if (skipped === HISTORY) {
      if (isChanged(headLogOf(file))) step.miss(file, HISTORY);
    } else if (kind === 'folder') unwatched.push({ folder: file, reason: skipped });
  }
  if (unwatched.length === 0) return;

  // A file tool's write also moves the time of the file's folder.
  const recorded = new Set(step.files().flatMap((file) => [file, path.dirname(file)]));
  const end = performance.now() + MAX_LOOK_MS;
  for (const [index, { folder, reason }] of unwatched.entries()) {
    const deadline = performance.now() + (end - performance.now()) / (unwatched.length - index);
    if (pathsIn(folder, deadline).some((file) => !recorded.has(file) && isChanged(file))) step.miss(folder, reason);
  }
}

/** Where git notes each move of HEAD. In a worktree or a submodule, `.git` is a file that names the real folder. */
function headLogOf(dotGit: string): string {
  const link = statOf(dotGit)?.isFile() ? /^gitdir: (.+)/.exec(fs.readFileSync(dotGit, 'utf8'))?.[1] : undefined;
  return path.resolve(path.dirname(dotGit), link ?? dotGit, 'logs/HEAD');
}

/** Folders are among them, since a deletion shows only in its folder's time. */
function* pathsIn(top: string, deadline: number): Generator<string> {
  const folders = [top];
  for (const folder of folders) {
    yield folder;
    if (performance.now() > deadline) return;
    for (const entry of entriesOf(folder)) {
      if (performance.now() > deadline) return;
      if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
      else if (entry.isFile()) yield path.join(folder, entry.name);
    }
  }
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
