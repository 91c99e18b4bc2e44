import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../lib/files/disk.ts';
import { realPath, resolvePath, statOf } from '../../lib/files/paths.ts';
import { someOf } from '../../lib/text/strings.ts';
import type { SessionSummary, Workspace } from '../../sdk/index.ts';
import { parseHeader } from './log-reader.ts';
import { readLaterTitle, tidyTitle } from './title.ts';

export const FOLDER = 'sessions';
export const EXTENSION = '.jsonl';
const HEADER_BYTES = 8192;
/** Less of an id than this may be a word, such as `feed`. */
const LONG_ID = /^[\da-f]{8}[\da-f-]*$/i;

/** The conversations in a folder, newest first. */
export function listLogs(dir: string, limit: number = Infinity): SessionSummary[] {
  const files = logsIn(dir)
    .flatMap((file) => {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      return stats === undefined ? [] : [{ file, updatedAt: stats.mtimeMs, bytes: stats.size }];
    })
    .sort((a, b) => b.updatedAt - a.updatedAt);
  const summaries = files.values().flatMap((found) => {
    const header = parseHeader(firstLine(found.file));
    return header === undefined
      ? []
      : [{ id: header.id, title: readLaterTitle(found.file) ?? tidyTitle(header.title), ...found }];
  });
  return summaries.take(limit).toArray();
}

/** The conversation that has this title, in any letter case. It throws if several do. */
export function findByTitle<Summary extends SessionSummary>(
  summaries: Summary[],
  reference: string,
): Summary | undefined {
  const folded = (title: string): string => tidyTitle(title).normalize().toLowerCase();
  const wanted = folded(reference);
  const titled = summaries.filter(({ title }) => folded(title) === wanted);
  if (titled.length > 1) {
    const ids = someOf(
      titled.map(({ id }) => id.slice(0, 8)),
      5,
    );
    throw new Error(`${titled.length} sessions have the title "${reference}". Give an id, newest first: ${ids}`);
  }
  return titled[0];
}

/** The file that an id, the start of one, a title, a path, or `true` for the latest, stands for. */
export function findLog(workspace: Workspace, reference: string | true): string {
  const dir = path.join(workspace.projectStateDir, FOLDER);
  if (reference === true) {
    const [latest] = listLogs(dir, 1);
    if (latest === undefined)
      throw new Error('This project has no conversation to continue. Start one without --continue.');
    return realPath(latest.file);
  }
  const isNamed = (file: string): boolean => path.basename(file).startsWith(reference.toLowerCase());
  const [match, ...others] = logsIn(dir).filter(isNamed);
  const isExact = reference.endsWith(EXTENSION) || (match !== undefined && LONG_ID.test(reference));
  const titled = isExact ? undefined : findByTitle(listLogs(dir), reference);
  if (titled !== undefined) return realPath(titled.file);
  if (others.length > 0)
    throw new Error(`${others.length + 1} sessions start with "${reference}". Give more of the id.`);
  const file = match ?? resolvePath(reference, workspace);
  if (statOf(file)?.isFile()) return realPath(file);

  const elsewhere = logFolders(workspace).flatMap(logsIn).find(isNamed);
  const cwd = elsewhere && cwdOf(elsewhere);
  throw new Error(
    cwd === undefined
      ? `"${reference}" is neither a session of this project nor a file. Run "claw sessions" to list them, or "claw sessions search <words>".`
      : `That session belongs to ${cwd}. Resume it there, or go on in a copy here with --resume ${elsewhere}`,
  );
}

/** The conversations of all projects, newest first, each with the folder in which it began. */
export function listAllLogs(workspace: Workspace, limit?: number): (SessionSummary & { cwd?: string })[] {
  return logFolders(workspace)
    .flatMap((folder) => listLogs(folder, limit))
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .slice(0, limit)
    .map((summary) => ({ ...summary, cwd: cwdOf(summary.file) }));
}

/** The folder of each project's logs. */
function logFolders({ projectStateDir }: Workspace): string[] {
  const projects = path.dirname(projectStateDir);
  return namesIn(projects).map((project) => path.join(projects, project, FOLDER));
}

/** Where a conversation began. */
function cwdOf(file: string): string | undefined {
  return parseHeader(firstLine(file))?.cwd;
}

function logsIn(dir: string): string[] {
  return namesIn(dir)
    .filter((name) => name.endsWith(EXTENSION))
    .map((name) => path.join(dir, name));
}

export function firstLine(file: string): string {
  const descriptor = fs.openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(HEADER_BYTES);
    const head = bytes.subarray(0, fs.readSync(descriptor, bytes));
    return head.toString('utf8', 0, head.includes('\n') ? head.indexOf('\n') : head.length);
  } finally {
    fs.closeSync(descriptor);
  }
}
