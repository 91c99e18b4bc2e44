// How a plan looks: as a review for the terminal, and as plain views everywhere else.
import type { PlannedChange, Restoration, View } from '../../../sdk/index.ts';
import type { ReviewItem } from '../../../sdk/review.ts';

const MAX_LISTED = 30;
const MAX_PRINTED_DIFFS = 50;
const MAX_PRINTED_LINES = 2000;
/** The diffs of a review travel to the terminal at once. Past this, a file can still be kept or rejected whole. */
const MAX_REVIEW_CHARS = 4_000_000;

/** In the order in which they are shown: what is surely claw's, and then the rest under each command. */
export function inGroups(changes: PlannedChange[]): PlannedChange[] {
  const groups = Map.groupBy(changes, ({ during }) => during);
  return [
    ...(groups.get(undefined) ?? []),
    ...[...groups].flatMap(([during, its]) => (during === undefined ? [] : its)),
  ];
}

export function reviewItems(changes: PlannedChange[], isRejected: (change: PlannedChange) => boolean): ReviewItem[] {
  let room = MAX_REVIEW_CHARS;
  return changes.map((change) => {
    const { path: label, summary, during, details } = change;
    const hunks = room > 0 ? change.hunks() : [];
    room -= hunks.reduce((sum, hunk) => sum + hunk.length, 0);
    const group = during === undefined ? undefined : `Changed while \`${during}\` ran, perhaps not by it`;
    const unshown = room > 0 ? [] : ['There are too many changes to show each.'];
    return { label, summary, group, hunks, details: details ?? unshown, isRejected: isRejected(change) };
  });
}

export function itemViews(items: ReviewItem[]): View[] {
  const groups = Map.groupBy(items, ({ group }) => group);
  let room = MAX_PRINTED_DIFFS;
  return [...groups].flatMap(([group, ofGroup]) => {
    const shown = ofGroup.slice(0, room);
    room -= shown.length;
    const rest = ofGroup.length - shown.length;
    return [
      ...(group === undefined ? [] : listed(`${group}:`, labelsOf(ofGroup))),
      ...shown.map((item) => viewOf(item)),
      ...(rest > 0 ? [text(`…and ${rest} more ${rest === 1 ? 'file' : 'files'}.`)] : []),
    ];
  });
}

export function viewOf({ label, summary, details, hunks: all }: ReviewItem, hunks: string[] = all): View {
  if (hunks.length === 0) return text([`${label}: ${summary}`, ...details.map((line) => `  ${line}`)].join('\n'));
  const lines = hunks.join('').split('\n');
  const shown =
    lines.length > MAX_PRINTED_LINES
      ? [...lines.slice(0, MAX_PRINTED_LINES), '\\ Further changes are not shown', '']
      : lines;
  return { type: 'diff', path: label, patch: [`--- ${label}`, `+++ ${label}`, ...shown].join('\n') };
}

/** What stays whatever the person chooses. */
export function limitViews({ uncaptured, conflicts }: Restoration): View[] {
  return [
    ...listed('Cannot be taken back, so left as it is:', uncaptured),
    ...listed('In conflict with a later change:', conflicts),
  ];
}

export function labelsOf(items: ReviewItem[]): string[] {
  return items.map(({ label }) => label);
}

export function text(content: string): View {
  return { type: 'text', text: content };
}

export function listed(title: string, items: string[]): View[] {
  return items.length === 0 ? [] : [{ type: 'list', title, items: shortened(items) }];
}

export function shortened(items: string[]): string[] {
  return items.length > MAX_LISTED ? [...items.slice(0, MAX_LISTED), `and ${items.length - MAX_LISTED} more`] : items;
}

export function fileCount(count: number): string {
  return `${count} ${count === 1 ? 'file' : 'files'}`;
}
