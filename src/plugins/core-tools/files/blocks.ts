// Short hashes of runs of lines. They tell which lines of a file have changed, with no copy of its old text.
import { hash } from 'node:crypto';
import type { LineRange } from './line-ranges.ts';

export interface Block {
  lines: LineRange;
  hash: string;
}

export const BLOCK_HASH_CHARS = 6;
/** A larger file has no blocks, so after a change all of it counts as new. */
export const MAX_BLOCKED_BYTES = 2 ** 19;
const MIN_LINES = 4;
const MAX_LINES = 32;
const NEWLINE = 10;

/** A line's content decides whether it ends a block, so an insertion leaves the blocks further on as they were. */
export function blocksOf(text: Buffer): Block[] {
  const blocks: Block[] = [];
  let [start, first] = [0, 1];
  for (let at = 0, line = 1; at < text.length; line++) {
    const end = text.indexOf(NEWLINE, at) + 1 || text.length;
    const count = line - first + 1;
    if (end === text.length || count === MAX_LINES || (count >= MIN_LINES && endsBlock(text, at, end))) {
      const digest = hash('sha1', text.subarray(start, end), 'base64url');
      blocks.push({ lines: [first, line], hash: digest.slice(0, BLOCK_HASH_CHARS) });
      [start, first] = [end, line + 1];
    }
    at = end;
  }
  return blocks;
}

/** True of about one line in four. */
function endsBlock(text: Buffer, start: number, end: number): boolean {
  let mixed = 0;
  for (let at = start; at < end; at++) mixed = Math.imul(mixed + text[at]!, 0x9e3779b1);
  return mixed >>> 30 === 0;
}
