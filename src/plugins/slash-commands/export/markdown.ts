import { backticksAround, fenced } from '../../../lib/text/backticks.ts';
import type { ExportItem, ExportDocument } from './document.ts';

export function toMarkdown({ title, subtitle, entries }: ExportDocument): string {
  return `${[`# ${inlineCode(title)}`, subtitle, ...entries.map(entryMarkdown)].join('\n\n')}\n`;
}

function entryMarkdown(entry: ExportItem): string {
  switch (entry.kind) {
    case 'message':
      // As a quotation, a message cannot leave a fence open or pass for another speaker's heading.
      return `## ${entry.speaker}\n\n${entry.text.replaceAll(/^/gm, '> ').replaceAll(/^> $/gm, '>')}`;
    case 'note':
      return `_${entry.text}_`;
    case 'call': {
      const heading = `### ${inlineCode(entry.title)}${entry.isError ? ' (failed)' : ''}`;
      return [heading, fenced(entry.input, 'json'), fenced(entry.output, 'text')].join('\n\n');
    }
  }
}

function inlineCode(text: string): string {
  const ticks = backticksAround(text, 1);
  return text.includes('`') ? `${ticks} ${text} ${ticks}` : `${ticks}${text}${ticks}`;
}
