import { decode } from '../../sdk/files/file-text.ts';
import { imageOrNote } from '../../sdk/image-or-note.ts';
import { imageTypeOf } from '../../sdk/images.ts';
import { messageOf, type ContentBlock, type ToolContext } from '../../sdk/index.ts';

/** A binary resource, as MCP and ACP both send it. */
export interface BlobResource {
  uri: string;
  mimeType?: string | null;
  blob: string;
}

export type PdfReader = Pick<ToolContext, 'modelReadsPdf'>;

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)\b/;
/** Unlike a file, a blob cannot be read on from an offset. */
const READ_ON = /\[There is more\..*\]$/;

/** A blob as blocks that the API accepts, or else a line that says why it is left out. */
export async function blobBlocks({ uri, mimeType, blob }: BlobResource, reader: PdfReader): Promise<ContentBlock[]> {
  const bytes = Buffer.from(blob, 'base64');
  const type = mimeType ?? 'binary';
  const say = (text: string): ContentBlock[] => [{ type: 'text', text }];
  if (type.startsWith('image/') || imageTypeOf(bytes)) return [await imageOrNote(blob, uri)];
  if (TEXT_TYPE.test(type)) return say(`${uri}:\n${decode(bytes).toWellFormed()}`);
  if (bytes.toString('latin1', 0, 5) !== '%PDF-') return say(`[${uri} is ${bytes.length} bytes of ${type}, left out.]`);
  try {
    const { readPdf } = await import('../core-tools/files/pdf.ts');
    const content = await readPdf(bytes, {}, reader as ToolContext);
    if (typeof content !== 'string') return [...say(`${uri}:`), ...content];
    return say(`${uri}:\n${content.replace(READ_ON, '[The rest is left out.]')}`);
  } catch (error) {
    return say(`[${uri} is left out. ${messageOf(error)}]`);
  }
}
