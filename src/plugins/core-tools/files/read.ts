import fs from 'node:fs';
import path from 'node:path';
import { openToRead } from '../../../lib/files/disk.ts';
import { encodingOf, isBinary } from '../../../lib/files/file-text.ts';
import { imageBlock, imageTypeOf, MAX_IMAGE_BYTES } from '../../../lib/media/images.ts';
import type { ToolContext, ToolOutput } from '../../../sdk/index.ts';
import { fingerprint, MAX_EDIT_BYTES } from './fingerprint.ts';
import { crToLf, hasOnlyCr } from './line-endings.ts';
import { locate, notFound, requireRegular } from './locate.ts';
import { pageOf, type PageRequest } from './page.ts';

const CHUNK_BYTES = 2 ** 20;
const HEAD_BYTES = 8192;

interface OpenFile {
  fd: number;
  name: string;
  size: number;
}

export async function read(input: PageRequest & { path: string }, context: ToolContext): Promise<ToolOutput> {
  const located = locate(input.path, context);
  const { file, name, stats } = located;
  if (!stats) throw await notFound(located, context);
  if (stats.isDirectory()) return { content: `${name} is a folder.\n${await listing(file, input, context)}` };
  requireRegular(name, stats);
  const open = { fd: openToRead(file), name, size: stats.size };
  try {
    // Taken first, so that a change during the read makes the file count as changed.
    const seen = stats.size <= MAX_EDIT_BYTES ? { [file]: fingerprint(chunksOf(open)) } : undefined;
    return { content: await contentOf(open, input, context), seen };
  } finally {
    fs.closeSync(open.fd);
  }
}

async function contentOf(open: OpenFile, request: PageRequest, context: ToolContext): Promise<ToolOutput['content']> {
  const { name, size } = open;
  const head = chunksOf(open, 0, HEAD_BYTES).next().value ?? Buffer.alloc(0);
  const whole = (): Buffer => {
    if (size > MAX_IMAGE_BYTES) throw new Error(`${name} is over the 50 MB limit for images, PDFs and notebooks.`);
    return fs.readFileSync(open.fd);
  };
  if (imageTypeOf(head)) return [await imageBlock(whole())];
  if (head.toString('latin1', 0, 5) === '%PDF-') return (await import('./pdf.ts')).readPdf(whole(), request, context);
  if (isBinary(head)) return `${name} is a binary file of ${size} bytes. Inspect it with a command.`;
  if (name.toLowerCase().endsWith('.ipynb')) {
    const cells = (await import('./notebook/render.ts')).renderNotebook(whole());
    if (cells !== undefined) return pageOf([Buffer.from(cells)], request);
  }
  const page = await pageOf(withLfBreaks(utf8Chunks(open, head)), request);
  return /\.(png|jpe?g|gif|webp|pdf)$/i.test(name) ? `[Despite its name, ${name} holds text.]\n${page}` : page;
}

/** Each chunk is valid only until the next one is asked for. */
function* chunksOf({ fd, size }: OpenFile, start = 0, most = CHUNK_BYTES): Generator<Buffer, undefined> {
  // Some files, as in /proc, have content but no size.
  const buffer = Buffer.allocUnsafe(Math.min(most, size || HEAD_BYTES));
  for (let at = start, length; (length = fs.readSync(fd, buffer, 0, buffer.length, at)) > 0; at += length) {
    yield buffer.subarray(0, length);
  }
}

function* utf8Chunks(open: OpenFile, head: Buffer): Generator<Buffer> {
  const { name, bom } = encodingOf(head);
  const decoder = name === 'utf-8' ? undefined : new TextDecoder(name);
  for (const chunk of chunksOf(open, bom.length)) {
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}

/** The first chunk tells whether lines end in a carriage return alone. */
function* withLfBreaks(chunks: Iterable<Buffer>): Generator<Buffer> {
  let isCrOnly: boolean | undefined;
  for (const chunk of chunks) {
    isCrOnly ??= hasOnlyCr(chunk);
    yield isCrOnly ? Buffer.from(crToLf(chunk.toString('latin1')), 'latin1') : chunk;
  }
}

async function listing(folder: string, request: PageRequest, context: ToolContext): Promise<string> {
  const isVisible = (await import('../../../lib/files/visible.ts')).visibleUnder(folder, context.hiddenPaths);
  const names = fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => isVisible(path.join(folder, entry.name)))
    .map((entry) => `${entry.name}${entry.isDirectory() ? '/' : entry.isSymbolicLink() ? ' (soft link)' : ''}\n`);
  return names.length === 0 ? 'It is empty.' : pageOf([Buffer.from(names.join(''))], { limit: 500, ...request });
}
