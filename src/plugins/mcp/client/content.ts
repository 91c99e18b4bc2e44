import type * as mcp from '@modelcontextprotocol/client';
import { imageOrNote } from '../../../sdk/image-or-note.ts';
import type { ContentBlock, ToolOutput } from '../../../sdk/index.ts';

/** Every later request carries an image again. */
const MAX_IMAGES = 20;

const text = (words: string): ContentBlock => ({ type: 'text', text: words });

export async function outputOf({ content, structuredContent, isError }: mcp.CallToolResult): Promise<ToolOutput> {
  const blocks = await blocksOf(content);
  const hasText = blocks.some((block) => block.type === 'text');
  if (!hasText && structuredContent !== undefined) blocks.unshift(text(JSON.stringify(structuredContent)));
  return { content: blocks.length > 0 ? blocks : '(no output)', isError };
}

/** What a server sent, as blocks that the API accepts. What it would refuse becomes a line that says so. */
export async function blocksOf(parts: mcp.ContentBlock[]): Promise<ContentBlock[]> {
  const blocks: ContentBlock[] = [];
  let images = 0;
  for (const part of parts) {
    const block = await blockOf(part);
    if (block.type === 'image' && ++images > MAX_IMAGES) continue;
    if (block.type !== 'text' || block.text.trim() !== '') blocks.push(block);
  }
  return images > MAX_IMAGES ? [...blocks, text(`[${images - MAX_IMAGES} more images are left out.]`)] : blocks;
}

async function blockOf(part: mcp.ContentBlock): Promise<ContentBlock> {
  switch (part.type) {
    case 'text':
      return text(part.text);
    case 'image':
      return imageOrNote(part.data);
    case 'audio':
      return text(`[Audio (${part.mimeType}) is left out: the model cannot take it.]`);
    case 'resource_link':
      return text(`Resource: ${resourceLine(part.uri, part)}`);
    case 'resource':
      return resourceBlock(part.resource);
  }
}

async function resourceBlock(resource: mcp.EmbeddedResource['resource']): Promise<ContentBlock> {
  const { uri, mimeType = 'binary' } = resource;
  if ('text' in resource) return text(`${uri}:\n${resource.text}`);
  if (mimeType.startsWith('image/')) return imageOrNote(resource.blob, uri);
  const bytes = Buffer.from(resource.blob, 'base64');
  const isText = /^text\/|[/+](json|xml|yaml)\b/.test(mimeType);
  return text(isText ? `${uri}:\n${bytes.toString()}` : `[${uri} is ${bytes.length} bytes of ${mimeType}, left out.]`);
}

export function resourceLine(uri: string, { name, description }: { name: string; description?: string }): string {
  return `${uri} (${name})${description ? `: ${description}` : ''}`;
}
