import { clipText } from '../../lib/text/strings.ts';
import { textOf, type Message } from '../../sdk/index.ts';

/** A summary that needs no model: a short line for each thing that was said or done. */
export function outline(messages: readonly Message[]): string {
  const lines = messages.flatMap(({ role, content }, index) =>
    content.flatMap((block) => {
      // The first message holds the first request, or an earlier summary.
      if (block.type === 'text')
        return `${role}: ${clipText(block.text, index === 0 ? 8000 : role === 'user' ? 1500 : 400)}`;
      if (block.type === 'tool_use') return `called ${block.name} ${clipText(JSON.stringify(block.input), 200)}`;
      if (block.type !== 'tool_result' || !block.is_error) return [];
      return `failed: ${clipText(textOf(block.content.filter((part) => part.type === 'text')), 200)}`;
    }),
  );
  return lines.join('\n') || '(Nothing was dropped, but long texts were cut.)';
}
