import type * as mcp from '@modelcontextprotocol/client';
import { parseValue } from '../../../lib/json.ts';
import { blobBlock } from '../../../lib/media/blob.ts';
import { imageOrNote } from '../../../lib/media/images.ts';
import { textOf, type ContentBlock, type Host, type ToolOutput } from '../../../sdk/index.ts';

/** Every later request carries an image again. */
const MAX_IMAGES = 20;

const text = (words: string): ContentBlock => ({ type: 'text', text: words });

export async function outputOf(result: mcp.CallToolResult, host: Host): Promise<ToolOutput> {
  const { content, structuredContent, isError } = result;
  const blocks = await blocksOf(content, host);
  if (structuredContent !== undefined && addsToContent(structuredContent, content))
    blocks.push(text(JSON.stringify(structuredContent)));
  return { content: blocks.length > 0 ? blocks : '(no output)', isError };
}

/** A command's prompt is only text, so each image is saved for the model to read. */
export async function promptTextOf(parts: mcp.ContentBlock[], host: Host): Promise<string> {
  const blocks = (await blocksOf(parts, host)).map((block) =>
    block.type === 'text'
      ? block
      : text(`[An image. ${host.tools.saveOutput(Buffer.from(block.source.data, 'base64'))}]`),
  );
  return textOf(blocks);
}

/** What a server sent, as blocks that the API accepts. What it would refuse becomes a line that says so. */
async function blocksOf(parts: mcp.ContentBlock[], host: Host): Promise<ContentBlock[]> {
  const blocks: ContentBlock[] = [];
  let images = 0;
  for (const part of parts) {
    const block = await blockOf(part, host);
    if (block.type === 'image' && ++images > MAX_IMAGES) continue;
    if (block.type !== 'text' || block.text.trim() !== '') blocks.push(block);
  }
  return images > MAX_IMAGES ? [...blocks, text(`[${images - MAX_IMAGES} more images are left out.]`)] : blocks;
}

async function blockOf(part: mcp.ContentBlock, host: Host): Promise<ContentBlock> {
  switch (part.type) {
    case 'text':
      return text(part.text);
    case 'image':
      return imageOrNote(part.data);
    case 'audio':
      return text(`[Audio (${part.mimeType}) is left out: the model cannot take it.]`);
    case 'resource_link':
      return text(`Resource: ${resourceLine(part.uri, part)}`);
    case 'resource': {
      const { resource } = part;
      return 'text' in resource
        ? text(`${resource.uri}:\n${resource.text}`)
        : blobBlock(resource, host.tools.saveOutput);
    }
  }
}

export function resourceLine(uri: string, { name, description }: { name: string; description?: string }): string {
  return `${uri} (${name})${description ? `: ${description}` : ''}`;
}

/** Whether a result's structured part holds a value that its content does not. Some servers repeat it there, and some only sum it up. */
function addsToContent(structured: unknown, content: mcp.ContentBlock[]): boolean {
  const parsed = content.map((part) => (part.type === 'text' ? parseValue(part.text) : undefined));
  const known = new Set(valuesIn([content, parsed]));
  return content.length === 0 || valuesIn(structured).some((value) => !known.has(value));
}

function* valuesIn(data: unknown): Generator<unknown, void> {
  if (typeof data !== 'object' || data === null) yield data;
  else for (const inner of Object.values(data)) yield* valuesIn(inner);
}
