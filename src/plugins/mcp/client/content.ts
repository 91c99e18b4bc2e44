import type * as mcp from '@modelcontextprotocol/client';
import { imageOrNote } from '../../../sdk/image-or-note.ts';
import type { ContentBlock, ToolOutput } from '../../../sdk/index.ts';
import { blobBlocks, type PdfReader } from '../blob.ts';
import { addsToContent } from './structured.ts';

/** Every later request carries an image again. */
const MAX_IMAGES = 20;

const text = (words: string): ContentBlock => ({ type: 'text', text: words });

export async function outputOf(result: mcp.CallToolResult, reader: PdfReader): Promise<ToolOutput> {
  const { content, structuredContent, isError } = result;
  const blocks = await blocksOf(content, reader);
  if (structuredContent !== undefined && addsToContent(structuredContent, content))
    blocks.push(text(JSON.stringify(structuredContent)));
  return { content: blocks.length > 0 ? blocks : '(no output)', isError };
}

/** What a server sent, as blocks that the API accepts. What it would refuse becomes a line that says so. */
export async function blocksOf(parts: mcp.ContentBlock[], reader: PdfReader): Promise<ContentBlock[]> {
  const blocks: ContentBlock[] = [];
  let images = 0;
  for (const part of parts) {
    // Documents are large, so after the first a PDF gives only its text.
    const modelReadsPdf = reader.modelReadsPdf && !blocks.some(({ type }) => type === 'document');
    for (const block of await partBlocks(part, { modelReadsPdf })) {
      if (block.type === 'image' && ++images > MAX_IMAGES) continue;
      if (block.type !== 'text' || block.text.trim() !== '') blocks.push(block);
    }
  }
  return images > MAX_IMAGES ? [...blocks, text(`[${images - MAX_IMAGES} more images are left out.]`)] : blocks;
}

async function partBlocks(part: mcp.ContentBlock, reader: PdfReader): Promise<ContentBlock[]> {
  switch (part.type) {
    case 'text':
      return [text(part.text)];
    case 'image':
      return [await imageOrNote(part.data)];
    case 'audio':
      return [text(`[Audio (${part.mimeType}) is left out: the model cannot take it.]`)];
    case 'resource_link':
      return [text(`Resource: ${resourceLine(part.uri, part)}`)];
    case 'resource': {
      const { resource } = part;
      return 'text' in resource ? [text(`${resource.uri}:\n${resource.text}`)] : blobBlocks(resource, reader);
    }
  }
}

export function resourceLine(uri: string, { name, description }: { name: string; description?: string }): string {
  return `${uri} (${name})${description ? `: ${description}` : ''}`;
}
