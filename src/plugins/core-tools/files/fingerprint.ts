// A fingerprint is `digest|known|numbered|wasShortened|blocks`. In older logs it is a digest alone, with no known lines.
import { createHash } from 'node:crypto';
import { BLOCK_HASH_CHARS, blocksOf, MAX_BLOCKED_BYTES, type Block } from './blocks.ts';
import { covers, parseRange, rangeText, union, type LineRange } from './line-ranges.ts';
import { plainChunks } from './plain-chunks.ts';

/** A larger file cannot be changed by the file tools, so a read need not fingerprint it. */
export const MAX_EDIT_BYTES = 64 * 2 ** 20;

/** What the model has seen of one version of a file. */
export interface SeenVersion {
  digest: string;
  /** The lines whose text it has read or written. */
  known: LineRange[];
  /** Those that it has read under the numbers that they have in this version. */
  numbered: LineRange[];
  /** Whether the last read left out known lines. */
  wasShortened: boolean;
  /** The hashes of the known blocks, in order. */
  blocks: string[];
}

const BLOCK_HASH = new RegExp(`.{${BLOCK_HASH_CHARS}}`, 'g');

export function digestOf(chunks: Iterable<Uint8Array>): string {
  const hash = createHash('sha1');
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('base64url');
}

export function blocksOfFile(bytes: Buffer | undefined): Block[] {
  return bytes && bytes.length <= MAX_BLOCKED_BYTES ? [...plainChunks([bytes])].flatMap(blocksOf) : [];
}

/** Without the file's `bytes`, a later change makes all of it count as new. */
export function toFingerprint(seen: Omit<SeenVersion, 'blocks'>, bytes?: Buffer): string {
  const { digest, known, numbered, wasShortened } = seen;
  const blocks = known.length === 0 ? [] : blocksOfFile(bytes).filter(({ lines }) => covers(known, lines));
  const ranges = [known, numbered].map((list) => list.map(rangeText).join(','));
  return [digest, ...ranges, wasShortened ? '1' : '', blocks.map(({ hash }) => hash).join('')].join('|');
}

/** The version that was seen last, with all that the fingerprints in a row say of it. */
export function fromFingerprints(fingerprints: readonly string[]): SeenVersion | undefined {
  const last = fingerprints.at(-1);
  if (last === undefined) return undefined;
  const [digest = '', , , flag] = last.split('|');
  const start = fingerprints.findLastIndex((fingerprint) => !fingerprint.startsWith(digest)) + 1;
  const reports = fingerprints.slice(start).map((fingerprint) => fingerprint.split('|'));
  const rangesIn = (field: number): LineRange[] =>
    union(reports.flatMap((report) => report[field]?.match(/\d+(?:-\d*)?/g) ?? []).map(parseRange));
  const blocks = reports.map((report) => report[4] ?? '').reduce((a, b) => (b.length > a.length ? b : a));
  return {
    digest,
    known: rangesIn(1),
    numbered: rangesIn(2),
    wasShortened: flag === '1',
    blocks: blocks.match(BLOCK_HASH) ?? [],
  };
}
