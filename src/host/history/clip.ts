import { clipText } from '../../lib/text/strings.ts';
import type { ContentBlock, Json, Message } from '../../sdk/index.ts';

/** A message with its long texts cut and its images and documents left out. */
export function clipMessage(message: Message, limit: number): Message {
  if (message.role === 'user') {
    const content = message.content.map((block) =>
      block.type === 'tool_result'
        ? {
            ...block,
            content: block.content.map((part) => (part.type === 'tool_reference' ? part : clipBlock(part, limit))),
          }
        : clipBlock(block, limit),
    );
    return { ...message, content };
  }
  const content = message.content.map((block) => {
    if (block.type === 'text') return { ...block, text: clipText(block.text, limit) };
    if (block.type !== 'tool_use') return block;
    const fields = Object.entries(block.input).map(([key, value]): [string, Json | undefined] => [
      key,
      typeof value === 'string' ? clipText(value, limit) : value,
    ]);
    return { ...block, input: Object.fromEntries(fields) };
  });
  return { ...message, content };
}

function clipBlock(block: ContentBlock, limit: number): ContentBlock {
  return { type: 'text', text: block.type === 'text' ? clipText(block.text, limit) : `[${block.type} left out]` };
}
