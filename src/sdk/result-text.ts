import type { ContentBlock } from './messages.ts';

/** A tool's result for a person to read. What is not text is named, as in `[image]`. */
export function resultText(content: ContentBlock[]): string {
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
}
