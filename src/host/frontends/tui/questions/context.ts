import type { Question } from '../../../../sdk/index.ts';
import { viewRows } from '../output/views.ts';
import { yellow } from '../style.ts';
import { indented, revealed } from '../text.ts';

/** What a question is about. It goes into the scrollback, where all of it can be read however long it is. */
export function contextRows({ views = [] }: Question, width: number): string[] {
  return indented(viewRows(views, width - 2, revealed), yellow('▌ '));
}
