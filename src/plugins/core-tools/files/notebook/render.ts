import { decode } from '../../../../lib/files/file-text.ts';
import { plainText } from '../../../../lib/text/plain-text.ts';
import { withoutPartialEnd, withoutPartialStart } from '../partial-words.ts';
import { nameOf, parseNotebook, type Output } from './format.ts';

const MAX_OUTPUT_CHARS = 2000;

/** A notebook's cells and the text of their outputs, or undefined if it is not a valid notebook. */
export function renderNotebook(bytes: Buffer): string | undefined {
  const cells = parseNotebook(decode(bytes))?.cells.flatMap((cell, index) => [
    `--- ${cell.cell_type} cell ${nameOf(cell, index)} ---`,
    cell.source,
    ...(cell.outputs ?? []).map((output) => `--- output ---\n${outputText(output)}`),
  ]);
  return cells && [`[A notebook. Change its cells with NotebookEdit.]`, ...cells].join('\n');
}

function outputText({ text, data, ename, evalue, traceback }: Output): string {
  if (ename !== undefined) text = [`${ename}: ${evalue ?? ''}`, ...traceback].join('\n');
  text ??= data?.['text/plain'] ?? `[${Object.keys(data ?? {}).join(', ')}]`;
  return clipped(plainText(text)).trimEnd();
}

function clipped(text: string): string {
  if (text.length <= MAX_OUTPUT_CHARS) return text;
  const head = withoutPartialEnd(text.slice(0, MAX_OUTPUT_CHARS / 2));
  const tail = withoutPartialStart(text.slice(-MAX_OUTPUT_CHARS / 2));
  return `${head}\n[${text.length - head.length - tail.length} characters left out]\n${tail}`.toWellFormed();
}
