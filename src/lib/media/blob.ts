import { decode } from '../files/file-text.ts';
import { imageOrNote, imageTypeOf, type ImageOrText } from './images.ts';

/** A binary resource, as MCP and ACP both send it. */
export interface BlobResource {
  uri: string;
  mimeType?: string | null;
  blob: string;
}

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)\b/;

/** A blob as an image or as text. Any other, such as a PDF, goes to `save`, which says where it now is. */
export async function blobBlock(
  { uri, mimeType, blob }: BlobResource,
  save: (bytes: Buffer) => string,
): Promise<ImageOrText> {
  const bytes = Buffer.from(blob, 'base64');
  const type = mimeType ?? 'binary';
  if (type.startsWith('image/') || imageTypeOf(bytes)) return imageOrNote(blob, uri);
  if (TEXT_TYPE.test(type)) return { type: 'text', text: `${uri}:\n${decode(bytes).toWellFormed()}` };
  return { type: 'text', text: `[${uri} is ${bytes.length} bytes of ${type}. ${save(bytes)}]` };
}
