import type { Message, ToolResultBlock } from '../../sdk/index.ts';

export const CHARS_PER_TOKEN = 4;
const IMAGE_TOKENS = 1600;
/** A PDF costs by the page, which its size only hints at. */
const DOCUMENT_CHARS_PER_TOKEN = 40;

type Block = Message['content'][number] | ToolResultBlock['content'][number];

export function estimateText(text: string): number {
  return Math.ceil(text.length / CHARS_PER_TOKEN);
}

export function estimateBlocks(blocks: readonly Block[]): number {
  return blocks.reduce((sum, block) => sum + estimateBlock(block), 0);
}

export function estimateMessages(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + estimateBlocks(message.content), 0);
}

function estimateBlock(block: Block): number {
  if (block.type === 'text') return estimateText(block.text);
  if (block.type === 'image') return IMAGE_TOKENS;
  if (block.type === 'document') return Math.ceil(block.source.data.length / DOCUMENT_CHARS_PER_TOKEN);
  return block.type === 'tool_result' ? estimateBlocks(block.content) : estimateText(JSON.stringify(block));
}
