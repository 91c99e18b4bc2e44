import type { ToolContext, ToolOutput } from '../../../sdk/index.ts';
import { fromFingerprints, toFingerprint, type SeenVersion } from './fingerprint.ts';
import { union, type LineRange } from './line-ranges.ts';
import { languageOf, MAX_OUTLINE_BYTES } from './outline/languages.ts';
import { pageOf, pageText, type Page, type PageRequest } from './page.ts';
import { plainChunks } from './plain-chunks.ts';
import { withoutKnownLines } from './shorten.ts';

export interface TextRequest extends PageRequest {
  outline?: boolean;
  symbol?: string;
}

interface TextFile {
  file: string;
  name: string;
  size: number;
  /** Absent for a file too large to change. */
  digest: string | undefined;
  /** Present for a small file. */
  bytes: Buffer | undefined;
  chunks(): Iterable<Buffer>;
}

type Recalled = Pick<SeenVersion, 'known' | 'numbered' | 'wasShortened'>;

const NOTHING: Recalled = { known: [], numbered: [], wasShortened: false };

/** The lines that a request asks for, less those that the model still has in its context. */
export async function readText(text: TextFile, request: TextRequest, context: ToolContext): Promise<ToolOutput> {
  const { file, name, digest } = text;
  const [before, pages] = await Promise.all([recall(text, context), pagesOf(text, request)]);
  if (typeof pages === 'string') return { content: pages };
  // Whoever asks for lines by number, as after a compiler's message, must be able to tell which they are.
  const isByNumber = Boolean(request.symbol) || (request.offset ?? 0) > 1 || request.limit !== undefined;
  const known = isByNumber ? before.numbered : before.known;
  // What was seen of a notebook before it broke was its cells, and not these lines.
  const isMisnamed = /\.(png|jpe?g|gif|webp|pdf|ipynb)$/i.test(name);
  const omissible = before.wasShortened || isMisnamed ? [] : known;
  const shortened = pages.map((page) => withoutKnownLines(page, omissible));
  const wasShortened = shortened.some((page, index) => page !== pages[index]);

  const hasOutline = !isByNumber && text.size <= MAX_OUTLINE_BYTES && languageOf(name) !== undefined;
  const advice = hasOutline ? ' Or set outline to list its definitions, and symbol to read one.' : '';
  const content = [
    ...(isMisnamed ? [`[Despite its name, ${name} holds text.]`] : []),
    ...shortened.map((page) => pageText(page, advice)),
    ...(wasShortened ? ['[Unchanged means as you last read or edited them. Read again to get them too.]'] : []),
  ].join('\n');
  if (digest === undefined) return { content };
  const adding = (ranges: LineRange[], more: Page[]): LineRange[] =>
    union([...ranges, ...more.flatMap(({ shown }) => shown)]);
  const seen = {
    digest,
    known: adding(before.known, pages),
    numbered: adding(before.numbered, shortened),
    wasShortened,
  };
  return { content, seen: { [file]: toFingerprint(seen, text.bytes) } };
}

/** A text is an answer that shows none of the file's lines. */
async function pagesOf({ name, size, chunks }: TextFile, request: TextRequest): Promise<Page[] | string> {
  if (!request.outline && !request.symbol) return [await pageOf(plainChunks(chunks()), request)];
  if (size > MAX_OUTLINE_BYTES) throw new Error(`${name} is over the 2 MB limit for outlines. Use grep_search.`);
  const source = Buffer.concat(Array.from(plainChunks(chunks()), (chunk) => Buffer.from(chunk)));
  return (await import('./outline/index.ts')).readDefinitions(name, source, request);
}

async function recall({ file, digest, bytes }: TextFile, context: ToolContext): Promise<Recalled> {
  const { fingerprints, isInContext } = await context.recentlySeen(file);
  const seen = isInContext ? fromFingerprints(fingerprints) : undefined;
  if (!seen || seen.digest === digest) return seen ?? NOTHING;
  return { ...NOTHING, known: (await import('./known-lines.ts')).knownAfterChange(seen, bytes) };
}
