import { readBytes } from '../../../lib/files/disk.ts';
import { decode, isBinary } from '../../../lib/files/file-text.ts';
import type { MaskedFile, ToolContext } from '../../../sdk/index.ts';
import { digestOf, fromFingerprints, MAX_EDIT_BYTES } from './fingerprint.ts';
import { knownAfterChange } from './known-lines.ts';
import { ALL_LINES, covers, type LineRange } from './line-ranges.ts';
import { requireRegular, type Located } from './locate.ts';

/** A file that is about to be changed or created. */
export interface Target extends Located, MaskedFile {
  bytes: Buffer;
  /** With its secrets masked. Empty for a new file and for a binary one. */
  text: string;
  isBinary: boolean;
  /** Whether the model has seen any of this version. An empty file that was never read has nothing to see. */
  isSeen: boolean;
  /** The lines that the model knows, since the last compaction. */
  known: LineRange[];
}

export async function openTarget(located: Located, context: ToolContext): Promise<Target> {
  const { file, name, stats } = located;
  if (stats) requireRegular(name, stats);
  if (stats && stats.size > MAX_EDIT_BYTES)
    throw new Error(`${name} is over the 64 MB limit for changes. Use a command.`);
  const seen = stats && fromFingerprints((await context.recentlySeen(file)).fingerprints);
  const bytes = stats ? readBytes(file) : Buffer.alloc(0);
  const binary = isBinary(bytes);
  const opened = {
    ...located,
    ...context.host.secrets.maskFile(file, binary ? '' : decode(bytes)),
    bytes,
    isBinary: binary,
  };
  if (!seen) return { ...opened, isSeen: bytes.length === 0, known: bytes.length === 0 ? [ALL_LINES] : [] };
  const isSeen = seen.digest === digestOf([bytes]);
  return { ...opened, isSeen, known: isSeen ? seen.known : knownAfterChange(seen, bytes) };
}

/** Whether a result may show lines that the model has not read. Where a rule says no, it must have read the file. */
export async function mayShowLines(target: Target, path: string, context: ToolContext): Promise<boolean> {
  const isAllKnown = target.isSeen && covers(target.known, ALL_LINES);
  const mayShow = !isAllKnown && (await context.host.permissions.check('read_file', { path })).behavior === 'allow';
  // Even whether a text matches tells what a rule on reading hides.
  if (!mayShow) await requireSeen(target, context);
  return mayShow;
}

/** Throws unless the model has seen this version, even before a compaction. Returns the lines that it knew. */
export async function requireSeen(target: Target, context: ToolContext): Promise<LineRange[]> {
  if (target.isSeen) return target.known;
  const last = await context.lastSeen(target.file);
  const seen = fromFingerprints(last === undefined ? [] : [last]);
  if (!seen) throw new Error(`${target.name} has not been read. Read it with read_file first.`);
  if (seen.digest === digestOf([target.bytes])) return seen.known;
  throw new Error(`${target.name} has changed since it was read. Read it again, and keep what changed.`);
}
