import type { Question, View } from '../../../../sdk/index.ts';
import { accent, dim, yellow } from '../style.ts';
import { hang, indented, oneLine, revealed, wrap } from '../text.ts';
import { viewRows } from './views.ts';

const MAX_LIVE_TEXT_ROWS = 4;

/** What a question is about. It goes into the scrollback, where all of it can be read however long it is. */
export function contextRows({ text, views = [] }: Question, width: number): string[] {
  const longText: View[] = wrap(text, width).length > MAX_LIVE_TEXT_ROWS ? [{ type: 'text', text }] : [];
  return indented(viewRows([...views, ...longText], width - 2, revealed), yellow('▌ '));
}

/** What stays of a question once it is answered. */
export function answerRows({ text, choices = [] }: Question, answer: string[], width: number): string[] {
  const labels = answer.map((value) => choices.find((choice) => choice.value === value)?.label ?? value);
  return hang(accent('? '), `${dim(oneLine(text.split('\n')[0] ?? ''))} ${oneLine(labels.join(', '))}`, width);
}
