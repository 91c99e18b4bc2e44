// The earlier contents of the watched files that have changed, kept so that the person can take a change back.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { ifPresent, namesIn, readBytes } from '../../lib/files/disk.ts';
import { realPath } from '../../lib/files/paths.ts';
import { replaceFile } from '../../lib/files/replace-file.ts';
import { readStateFile, writeStateFile } from '../../lib/files/state-file.ts';
import { randomId } from '../../lib/random-id.ts';
import type { Workspace } from '../../sdk/index.ts';

const MAX_BYTES = 1_000_000;
const MAX_VERSIONS = 20;
const KEPT_MS = 30 * 86_400_000;

export const contentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('absent') }),
  z.object({ type: z.literal('link'), target: z.string() }),
  z.object({ type: z.literal('file'), mode: z.number(), base64: z.string() }),
  /** It is too large, or cannot be read. */
  z.object({ type: z.literal('unread'), stamp: z.string() }),
]);

const historySchema = z.object({
  version: z.literal(1),
  file: z.string(),
  changedAt: z.number(),
  /** Oldest first. */
  earlier: z.array(contentSchema),
  /** What the person has put back, which is no news to them. */
  restored: contentSchema.optional(),
});

export type FileContent = z.output<typeof contentSchema>;
type FileHistory = z.output<typeof historySchema>;
type StateFolders = Pick<Workspace, 'stateDir' | 'projectStateDir'>;

export interface RevertibleChange {
  file: string;
  before: FileContent;
  now: FileContent;
}

export const ABSENT: FileContent = { type: 'absent' };

const folderOf = ({ projectStateDir }: StateFolders): string => path.join(projectStateDir, 'watched-changes');
const historyFile = (place: StateFolders, file: string): string =>
  path.join(folderOf(place), `${hash('sha256', file)}.json`);

/** What is at a path itself. Behind a link, or where a folder stands, there is no such file. */
export function contentAt(file: string): FileContent {
  let stats: fs.Stats | undefined;
  try {
    stats = isBehindLink(file) ? undefined : fs.lstatSync(file);
    if (stats?.isSymbolicLink()) return { type: 'link', target: fs.readlinkSync(file) };
    if (stats?.isFile() && stats.size <= MAX_BYTES) {
      return { type: 'file', mode: stats.mode & 0o777, base64: readBytes(file).toString('base64') };
    }
  } catch {
    // It is absent, or known only by its times.
  }
  return stats?.isFile() ? { type: 'unread', stamp: `${stats.size} ${stats.ctimeMs}` } : ABSENT;
}

function isBehindLink(file: string): boolean {
  return realPath(path.dirname(file)) !== path.dirname(file);
}

function historyOf(place: StateFolders, file: string): FileHistory | undefined {
  return readStateFile(historyFile(place, file), historySchema);
}

function save(place: StateFolders, history: Omit<FileHistory, 'version'>): void {
  writeStateFile(place.stateDir, historyFile(place, history.file), { version: 1, ...history });
}

export function recordChange(place: StateFolders, file: string, before: FileContent): void {
  const earlier = historyOf(place, file)?.earlier ?? [];
  // Several sessions may see one change.
  if (!isDeepStrictEqual(earlier.at(-1), before)) earlier.push(before);
  // The oldest stays, so that a run of changes cannot push out the original.
  if (earlier.length > MAX_VERSIONS) earlier.splice(1, 1);
  save(place, { file, changedAt: Date.now(), earlier });
}

export function isRestored(place: StateFolders, file: string, content: FileContent): boolean {
  return isDeepStrictEqual(historyOf(place, file)?.restored, content);
}

/** The contents that a file can go back to, less the last ones if it holds just that again. */
function stepsBack({ earlier }: FileHistory, now: FileContent): FileContent[] {
  return earlier.slice(0, earlier.findLastIndex((content) => !isDeepStrictEqual(content, now)) + 1);
}

/** The last change to each file. A folder's link comes before the files that it hides. */
export function revertibleChanges(place: StateFolders): RevertibleChange[] {
  const changes = namesIn(folderOf(place)).flatMap((name) => {
    const stored = path.join(folderOf(place), name);
    const history = readStateFile(stored, historySchema);
    if (history === undefined) return [];
    if (Date.now() - history.changedAt > KEPT_MS) {
      fs.rmSync(stored, { force: true });
      return [];
    }
    const now = contentAt(history.file);
    const before = stepsBack(history, now).at(-1);
    return before === undefined ? [] : { file: history.file, before, now };
  });
  return changes.toSorted((one, other) => (one.file < other.file ? -1 : 1));
}

/** Puts back the earlier content. It returns where what stood there is kept, if anything did. */
export function revert(place: StateFolders, { file, before, now }: RevertibleChange): string | undefined {
  if (before.type === 'unread') throw new Error('it was too large to keep, or could not be read');
  if (isBehindLink(file)) throw new Error('a link now stands in place of its folder. Take that change back first');
  const history = historyOf(place, file);
  const stats = ifPresent(() => fs.lstatSync(file));
  const kept = stats && path.join(place.projectStateDir, 'reverted', randomId(), path.basename(file));
  if (kept !== undefined) {
    fs.mkdirSync(path.dirname(kept), { recursive: true, mode: 0o700 });
    fs.cpSync(file, kept, { recursive: true, verbatimSymlinks: true });
    // A write in place would also change each other name of the file.
    if (before.type !== 'file' || !stats?.isFile() || stats.nlink > 1) fs.rmSync(file, { recursive: true });
  }
  if (before.type === 'file') replaceFile(file, Buffer.from(before.base64, 'base64'), place.stateDir, before.mode);
  if (before.type === 'link') {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.symlinkSync(before.target, file);
  }
  if (history !== undefined)
    save(place, { ...history, earlier: stepsBack(history, now).slice(0, -1), restored: before });
  return kept;
}
