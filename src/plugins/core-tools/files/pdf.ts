import { getDocument } from 'unpdf/pdfjs';
import { messageOf, type ToolContext } from '../../../sdk/index.ts';
import { ALL_LINES } from './line-ranges.ts';
import { pageOf, pageText, type PageRequest, type Shown } from './page.ts';

type Pdf = Awaited<ReturnType<typeof getDocument>['promise']>;

/** Every later request carries a document again, and the API limits each request's pages and bytes. */
const MAX_DOCUMENT_PAGES = 10;
const MAX_DOCUMENT_BYTES = 3 * 2 ** 20;

/** A short PDF as a document, which shows its pictures too. Any other, or a part of one, as text. */
export async function readPdf(bytes: Buffer, request: PageRequest, { modelReadsPdf }: ToolContext): Promise<Shown> {
  const pdf = await getDocument({ data: new Uint8Array(bytes), verbosity: 0 }).promise.catch((cause: unknown) => {
    throw new Error(`The PDF is damaged or needs a password: ${messageOf(cause)}`, { cause });
  });
  try {
    const page = await pageOf(pageTexts(pdf), request);
    const isWhole = request.offset === undefined && request.limit === undefined;
    if (!modelReadsPdf || !isWhole || !isAcceptedDocument(bytes, pdf))
      return { content: `[The text of the PDF, without its pictures.]\n${pageText(page)}`, lines: page.shown };
    const data = bytes.toString('base64');
    return {
      content: [{ type: 'document', source: { type: 'base64', media_type: 'application/pdf', data } }],
      lines: [ALL_LINES],
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** The parser forgives a cut or encrypted file, which the API refuses. */
function isAcceptedDocument(bytes: Buffer, { numPages }: Pdf): boolean {
  const isShort = numPages > 0 && numPages <= MAX_DOCUMENT_PAGES && bytes.length <= MAX_DOCUMENT_BYTES;
  return isShort && bytes.subarray(-1024).includes('%%EOF') && !bytes.includes('/Encrypt');
}

async function* pageTexts(pdf: Pdf): AsyncGenerator<Buffer> {
  for (let page = 1; page <= pdf.numPages; page++) {
    const { items } = await (await pdf.getPage(page)).getTextContent();
    const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
    yield Buffer.from(`--- page ${page} of ${pdf.numPages} ---\n${text}\n`);
  }
}
