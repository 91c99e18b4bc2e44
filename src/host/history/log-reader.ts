import fs from 'node:fs';
import { LineSplitter, linesIn } from '../../lib/text/lines.ts';
import { LOG_VERSION, logSchemas, type LogEntry, type LogHeader } from './entries.ts';
import { fromLine } from './log-line.ts';

export interface Log {
  header: LogHeader;
  /** In the order they were written, from every branch. */
  entries: LogEntry[];
  /** The numbers of the lines whose loss left a gap. A line that a crash tore leaves none. */
  damagedLines: number[];
}

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;

export function readLog(file: string): Log {
  const bytes = fs.readFileSync(file);
  const lines = linesIn(bytes);
  const header = parseHeader(lines.next().value ?? '');
  if (header === undefined) throw new Error(`${file} is not a claw session. Run "claw sessions" to list them.`);
  if (header.version > LOG_VERSION) throw new Error(`${file} was written by a newer claw. Update claw to open it.`);

  const log: Log = { header, entries: [], damagedLines: [] };
  const ids = new Set<string | null>([null]);
  let unreadable: number[] = [];
  let number = 1;
  for (const line of lines) {
    number++;
    const entry = fromLine(line, isEntry);
    if (entry === undefined || !('parentId' in entry)) {
      if (line.trim() !== '') unreadable.push(number);
      continue;
    }
    if (!ids.has(entry.parentId)) {
      entry.parentId = log.entries.at(-1)?.id ?? null;
      log.damagedLines.push(...(unreadable.length > 0 ? unreadable : [number]));
    }
    unreadable = [];
    if (ids.size < ids.add(entry.id).size) log.entries.push(entry);
  }
  // A torn line has no end.
  if (bytes.at(-1) === NEWLINE) log.damagedLines.push(...unreadable);
  return log;
}

/** The readable entries in the order they were written, a chunk at a time, so that a log of any size blocks nothing. */
export async function* streamLog(file: string): AsyncGenerator<LogEntry, void> {
  const splitter = new LineSplitter();
  const entriesIn = (lines: Iterable<string>): LogEntry[] =>
    Array.from(lines).flatMap((line) => fromLine(line, isEntry) ?? []);
  for await (const chunk of fs.createReadStream(file, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    yield* entriesIn(splitter.push(chunk));
  }
  yield* entriesIn([splitter.flush()]);
}

export function parseHeader(line: string): LogHeader | undefined {
  // Trimming also drops the BOM that an editor may have added.
  const header = fromLine(line.trim(), isHeader);
  return header?.type === 'session' ? header : undefined;
}

/** The entries that lead to the last one, oldest first. */
export function activeBranch(entries: readonly LogEntry[]): LogEntry[] {
  let wanted: string | null | undefined = entries.at(-1)?.id;
  const branch: LogEntry[] = [];
  for (const entry of entries.toReversed()) {
    if (entry.id !== wanted) continue;
    branch.push(entry);
    wanted = entry.parentId;
  }
  return branch.reverse();
}

function isHeader(value: unknown): value is LogHeader {
  return logSchemas().header.safeParse(value).success;
}

/** The value is checked and then kept as it is, since zod's copy could order its keys differently. */
function isEntry(value: unknown): value is LogEntry {
  const { link, fact } = logSchemas();
  return link.safeParse(value).success && fact.safeParse(value).success;
}
