// Asks what to take back. The terminal draws the review itself. Other front ends get plain questions.
import * as z from 'zod';
import { REVIEWED, type Ask, type Choice, type Rejection, type ReviewItem, type View } from '../../../sdk/index.ts';
import { viewOf } from './views.ts';

const ONE_BY_ONE: Choice[] = [
  { value: 'keep', label: 'Keep' },
  { value: 'reject', label: 'Reject' },
  { value: 'explain', label: 'Say why, and reject' },
  { value: 'done', label: 'Done: keep the rest' },
];

export function presetRejections(items: ReviewItem[]): Rejection[] {
  return items.flatMap(({ isRejected }, item) => (isRejected ? { item } : []));
}

/**
 * Undefined if the person declines, or nobody is there. `choices` have the values `yes`, for the preset, and `no`.
 * `diffs` stand in for the review where it is not drawn.
 */
export async function askRejections(
  ask: Ask,
  question: { text: string; choices: Choice[]; items: ReviewItem[]; diffs: View[]; views: View[] },
): Promise<Rejection[] | undefined> {
  const { text, items, diffs, views } = question;
  const hasItems = items.length > 0;
  const answer = await ask({
    text,
    views: [...diffs, ...views],
    choices: [...question.choices, ...(hasItems ? [{ value: 'each', label: 'Choose one by one' }] : [])],
    review: hasItems ? { items, views } : undefined,
  });
  if (answer?.[0] === 'yes') return presetRejections(items);
  if (answer?.[0] === 'each') return askOneByOne(ask, items);
  return answer && rejectionsIn(answer);
}

async function askOneByOne(ask: Ask, items: ReviewItem[]): Promise<Rejection[] | undefined> {
  const rejections: Rejection[] = [];
  for (const [item, it] of items.entries()) {
    for (const hunk of it.hunks.length > 1 ? it.hunks.keys() : [undefined]) {
      const views = [viewOf(it, hunk === undefined ? it.hunks : it.hunks.slice(hunk, hunk + 1))];
      const part = hunk === undefined ? it.label : `hunk ${hunk + 1} of ${it.hunks.length} in ${it.label}`;
      const text = [`Keep the change to ${part}?`, ...(it.group === undefined ? [] : [`${it.group}.`])].join(' ');
      const [choice] = (await ask({ text, views, choices: ONE_BY_ONE })) ?? [];
      if (choice === undefined || choice === 'done') return choice && rejections;
      const [reason] = (choice === 'explain' && (await ask({ text: 'Why?' }))) || [];
      if (choice !== 'keep') rejections.push({ item, hunk, reason: reason || undefined });
    }
  }
  return rejections;
}

/** Undefined if the answer is one of the question's choices. */
function rejectionsIn([first, json = '']: string[]): Rejection[] | undefined {
  const rejection = z.object({ item: z.number(), hunk: z.number().optional(), reason: z.string().optional() });
  return first === REVIEWED ? z.array(rejection).parse(JSON.parse(json)) : undefined;
}
