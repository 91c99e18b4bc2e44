// Tells the model what the person took back, and why.
import type { Rejection, ReviewItem } from '../../../sdk/index.ts';
import { joinHunks } from './patch.ts';
import { shortened } from './views.ts';

const MAX_DIFF_CHARS = 12_000;

export interface Rejected {
  subject: string;
  items: ReviewItem[];
  rejections: Rejection[];
  /** A plain undo only names the files. */
  isReview: boolean;
}

/** `history` says what went back in git, and `uncaptured` what could not go back, a line each. */
export function noteOf(
  { subject, items, rejections, isReview }: Rejected,
  history: string[],
  uncaptured: string[],
): string {
  const labels = [...new Set(rejections.flatMap(({ item }) => items[item]?.label ?? []))];
  const isWhole = labels.length === items.length && rejections.every(({ hunk }) => hunk === undefined);
  const lines = [
    `The user ${isReview ? 'reviewed and rejected' : 'took back'} ${isWhole ? '' : 'part of '}${subject}. These files changed: ${shortened(labels).join(', ')}`,
    ...(history.length > 0 ? ['In git:', ...shortened(history)] : []),
    ...(uncaptured.length > 0 ? ['Not taken back:', ...shortened(uncaptured)] : []),
  ];
  const detailed = rejections.filter(({ hunk, reason }) => isReview || hunk !== undefined || reason !== undefined);
  let room = MAX_DIFF_CHARS;
  for (const [reason, same] of Map.groupBy(detailed, (it) => it.reason)) {
    const diffs = same.map(({ item, hunk }) => {
      const { label = '', summary = '', hunks = [] } = items[item] ?? {};
      const diff = (hunk === undefined ? joinHunks(hunks) : (hunks[hunk] ?? '')).trimEnd();
      if (diff === '' || diff.length > room)
        return `${label}: ${summary}${diff && ' (the diff is left out: read the file)'}`;
      room -= diff.length;
      return `${label}:\n${diff}`;
    });
    lines.push('', 'Rejected, and no longer in the files:', ...shortened(diffs));
    if (reason !== undefined) lines.push(`The user's reason: ${reason}`);
  }
  return lines.join('\n');
}
