import fs from 'node:fs';
import path from 'node:path';
import { openToRead } from '../../../lib/files/disk.ts';
import { isBinary } from '../../../lib/files/file-text.ts';
import { imageBlock, imageTypeOf, MAX_IMAGE_BYTES } from '../../../lib/media/images.ts';
import type { ToolContext, ToolOutput } from '../../../sdk/index.ts';
import { MAX_BLOCKED_BYTES } from './blocks.ts';
import { digestOf, MAX_EDIT_BYTES, toFingerprint } from './fingerprint.ts';
import { ALL_LINES } from './line-ranges.ts';
import { locate, notFound, requireRegular } from './locate.ts';
import { pageOf, pageText, type PageRequest, type Shown } from './page.ts';
import { readText, type TextRequest } from './read-text.ts';

const CHUNK_BYTES = 2 ** 20;
const HEAD_BYTES = 8192;

interface OpenFile {
  fd: number;
  name: string;
  size: number;
}

export async function read(input: TextRequest & { path: string }, context: ToolContext): Promise<ToolOutput> {
  const located = locate(input.path, context);
  const { file, name, stats } = located;
  if (!stats) throw await notFound(located, context);
  if (stats.isDirectory()) return { content: `${name} is a folder.\n${await listing(file, input, context)}` };
  requireRegular(name, stats);
  const { size } = stats;
  const open = { fd: openToRead(file), name, size };
  try {
    const bytes = size > 0 && size <= MAX_BLOCKED_BYTES ? fs.readFileSync(open.fd) : undefined;
    const chunks = (): Iterable<Buffer> => (bytes ? [bytes] : chunksOf(open));
    // Taken first, so that a change during the read makes the file count as changed.
    const digest = size <= MAX_EDIT_BYTES ? digestOf(chunks()) : undefined;
    const other = await readOtherKind(open, bytes, input, context);
    if (!other) return await readText({ file, name, size, digest, bytes, chunks }, input, context);
    const seen = digest && toFingerprint({ digest, known: other.lines, numbered: [], wasShortened: false });
    return { content: other.content, seen: seen ? { [file]: seen } : undefined };
  } finally {
    fs.closeSync(open.fd);
  }
}

/** Undefined for a file that shows as the text that it holds. */
async function readOtherKind(
  open: OpenFile,
  bytes: Buffer | undefined,
  request: PageRequest,
  context: ToolContext,
): Promise<Shown | undefined> {
  const { name, size } = open;
  const head = bytes?.subarray(0, HEAD_BYTES) ?? chunksOf(open, HEAD_BYTES).next().value ?? Buffer.alloc(0);
  const whole = (): Buffer => {
    if (size > MAX_IMAGE_BYTES) throw new Error(`${name} is over the 50 MB limit for images, PDFs and notebooks.`);
    return bytes ?? fs.readFileSync(open.fd);
  };
  if (imageTypeOf(head)) return { content: [await imageBlock(whole())], lines: [ALL_LINES] };
  if (head.toString('latin1', 0, 5) === '%PDF-') return (await import('./pdf.ts')).readPdf(whole(), request, context);
  if (isBinary(head))
    return { content: `${name} is a binary file of ${size} bytes. Inspect it with a command.`, lines: [ALL_LINES] };
  if (!name.toLowerCase().endsWith('.ipynb')) return undefined;
  const cells = (await import('./notebook/render.ts')).renderNotebook(whole());
  if (cells === undefined) return undefined;
  const page = await pageOf([Buffer.from(cells)], request);
  return { content: pageText(page), lines: page.shown };
}

/** Each chunk is valid only until the next one is asked for. */
function* chunksOf({ fd, size }: OpenFile, most = CHUNK_BYTES): Generator<Buffer, undefined> {
  // Some files, as in /proc, have content but no size.
  const buffer = Buffer.allocUnsafe(Math.min(most, size || HEAD_BYTES));
  for (let at = 0, length; (length = fs.readSync(fd, buffer, 0, buffer.length, at)) > 0; at += length) {
    yield buffer.subarray(0, length);
  }
}

async function listing(folder: string, request: PageRequest, context: ToolContext): Promise<string> {
  const isVisible = (await import('../../../lib/files/visible.ts')).visibleUnder(folder, context.hiddenPaths);
  const names = fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => isVisible(path.join(folder, entry.name)))
    .map((entry) => `${entry.name}${entry.isDirectory() ? '/' : entry.isSymbolicLink() ? ' (soft link)' : ''}\n`);
  if (names.length === 0) return 'It is empty.';
  return pageText(await pageOf([Buffer.from(names.join(''))], { limit: 500, ...request }));
}
