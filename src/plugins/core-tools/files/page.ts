import { decode } from '../../../lib/files/file-text.ts';
import type { ToolOutput } from '../../../sdk/index.ts';
import { gapsIn, type LineRange } from './line-ranges.ts';
import { withoutPartialEnd } from './partial-words.ts';

export interface PageRequest {
  offset?: number;
  limit?: number;
}

export interface Page {
  first: number;
  /** Each line after its number. */
  rows: string[];
  /** The lines that show in full. */
  shown: LineRange[];
  /** The offset at which to go on, if there is more. */
  next?: number;
  /** Why there are no rows. */
  notice?: string;
}

/** What a read gives the model, and the lines that it then knows. */
export interface Shown {
  content: ToolOutput['content'];
  lines: LineRange[];
}

const DEFAULT_LINES = 2000;
const MAX_PAGE_CHARS = 60_000;
const MAX_LINE_BYTES = 2000;
const NEWLINE = 10;
const NO_BOM = { name: 'utf-8', bom: Buffer.alloc(0) } as const;

/** Numbered lines from a stream of UTF-8. It reads no further than it must, in constant memory. */
export async function pageOf(chunks: Iterable<Buffer> | AsyncIterable<Buffer>, request: PageRequest): Promise<Page> {
  const { limit = DEFAULT_LINES } = request;
  const first = request.offset || 1;
  const lineBytes = limit === 1 ? MAX_PAGE_CHARS : MAX_LINE_BYTES;
  const rows: string[] = [];
  const cut: LineRange[] = [];
  let [number, chars, length] = [1, 0, 0];
  let head: Buffer[] = [];

  const endLine = (): void => {
    if (number >= first) {
      const line = `${number}\t${lineText(Buffer.concat(head), length, limit)}`;
      rows.push(line);
      if (length > lineBytes) cut.push([number, number]);
      chars += line.length + 1;
      head = [];
    }
    number++;
    length = 0;
  };

  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length;) {
      if (rows.length >= limit || chars >= MAX_PAGE_CHARS) {
        return { first, rows, shown: gapsIn(cut, [first, number - 1]), next: number };
      }
      const lineBreak = chunk.indexOf(NEWLINE, at);
      const end = lineBreak === -1 ? chunk.length : lineBreak;
      if (number >= first && length < lineBytes) {
        head.push(Buffer.from(chunk.subarray(at, Math.min(end, at + lineBytes - length))));
      }
      length += end - at;
      at = end + 1;
      if (lineBreak !== -1) endLine();
    }
  }
  if (length > 0) endLine();
  const shown = gapsIn(cut, [Math.min(first, number), Infinity]);
  if (rows.length > 0) return { first, rows, shown };
  const notice =
    number === 1 ? 'The file is empty.' : `Offset ${first} is past the end. The last line is ${number - 1}.`;
  return { first, rows, shown, notice };
}

/** A page for the model, with `advice` after the way to go on. */
export function pageText({ rows, next, notice }: Page, advice = ''): string {
  if (notice !== undefined) return `[${notice}]`;
  return next === undefined
    ? rows.join('\n')
    : `${rows.join('\n')}\n[There is more. Go on with offset ${next}.${advice}]`;
}

function lineText(head: Buffer, length: number, limit: number): string {
  const text = decode(head, NO_BOM).toWellFormed();
  if (length === head.length) return text.endsWith('\r') ? text.slice(0, -1) : text;
  const hint = limit === 1 ? 'search it with grep_search' : 'read it alone with limit 1';
  return `${withoutPartialEnd(text.replace(/\ufffd{1,3}$/, ''))}… [This line has ${length} bytes: ${hint}.]`;
}
