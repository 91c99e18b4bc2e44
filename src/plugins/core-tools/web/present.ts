import { htmlToMarkdown } from '@mdream/js';
import sniffEncoding from 'html-encoding-sniffer';
import { isBinary } from '../../../lib/files/file-text.ts';
import { imageBlock, imageTypeOf } from '../../../lib/media/images.ts';
import type { ContentBlock, ToolContext, ToolOutput } from '../../../sdk/index.ts';
import { MAX_BYTES, type Download } from './download.ts';

const LIMIT = `${MAX_BYTES / 2 ** 20} MB`;

/** What the model is shown of a download: a line that says where it came from, then its content. */
export async function present(page: Download, prompt: string | undefined, context: ToolContext): Promise<ToolOutput> {
  const facts = [`HTTP ${page.status}`, page.contentType, page.isCut && `only the first ${LIMIT}`].filter(Boolean);
  const origin = `${page.url.href} (${facts.join(', ')})`;
  const heading = prompt?.trim() ? `${origin}\nLooking for: ${prompt}` : origin;
  const body = await contentOf(page, context);
  return {
    content: typeof body === 'string' ? `${heading}\n\n${body}` : [{ type: 'text', text: heading }, ...body],
    details: { type: 'text', text: origin },
    isError: page.status >= 300,
  };
}

async function contentOf(page: Download, context: ToolContext): Promise<string | ContentBlock[]> {
  const { bytes, contentType, url } = page;
  const isPdf = bytes.toString('latin1', 0, 5) === '%PDF-';
  if (isPdf || imageTypeOf(bytes)) {
    if (page.isCut) throw new Error(`${url.href} is over the ${LIMIT} limit. Download it with a command.`);
    if (!isPdf) return [await imageBlock(bytes)];
    return (await (await import('../files/pdf.ts')).readPdf(bytes, {}, context)).content;
  }
  if (!/charset="?utf-16/i.test(contentType) && isBinary(bytes)) {
    return 'It is binary data, which is not shown. Download it with a command.';
  }
  const transportLayerEncodingLabel = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  // Source code or JSON may quote a <meta> tag, so there only a byte order mark counts.
  const declaring = /^$|html|xml/i.test(contentType) ? bytes : bytes.subarray(0, 3);
  const encoding = sniffEncoding(declaring, { transportLayerEncodingLabel, defaultEncoding: 'UTF-8' });
  const text = new TextDecoder(encoding).decode(bytes);
  const isHtml = contentType === '' ? /^\s*<(!doctype html|html)/i.test(text) : /html/i.test(contentType);
  return (isHtml ? markdownOf(text, url) : text.trimEnd()) || 'It has no text.';
}

function markdownOf(html: string, url: URL): string {
  const base = URL.parse(/<base\s[^<>]*?href=["']?([^"'\s<>]+)/i.exec(html)?.[1] ?? '', url.href) ?? url;
  // An image inside the page would be megabytes of base64.
  return htmlToMarkdown(html, { origin: base.href })
    .replaceAll(/\]\(data:[^)\s]*/g, '](data:…')
    .trim();
}
