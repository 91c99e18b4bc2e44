// How a plan looks: as a review for the terminal, and as plain views everywhere else.
import { firstOf, shorten } from '../../../lib/text/strings.ts';
import type { Direction, PlannedChange, Restoration, ReviewItem, View } from '../../../sdk/index.ts';
import { joinHunks } from './patch.ts';

const MAX_LISTED = 30;
const MAX_PRINTED_DIFFS = 50;
const MAX_PRINTED_LINES = 2000;
const MAX_LINE_CHARS = 1000;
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

function headingOf(during: string): string {
  return `Perhaps not claw's, changed while \`${during}\` ran`;
}

/** A review shows each change as it was made. */
export function reviewItems(changes: PlannedChange[], isRejected: (change: PlannedChange) => boolean): ReviewItem[] {
  let room = MAX_REVIEW_CHARS;
  return changes.map((change) => {
    const { path: label, during } = change;
    const hunks = room > 0 ? hunksOf(change, 'made') : [];
    const details = room > 0 ? detailsOf(change) : [...detailsOf(change), 'There are too many changes to show each.'];
    room -= hunks.reduce((sum, hunk) => sum + hunk.length, 0);
    const group = during && headingOf(during);
    return { label, summary: change.summary('made'), group, hunks, details, isRejected: isRejected(change) };
  });
}

function hunksOf(change: PlannedChange, direction: Direction): string[] {
  const clip = (line: string): string => shorten(line, MAX_LINE_CHARS);
  return change.hunks(direction).map((hunk) => hunk.split('\n').map(clip).join('\n'));
}

function detailsOf({ details }: PlannedChange): string[] {
  return details ? ['If it is taken back:', ...details.map((line) => `  ${line}`)] : [];
}

export function changeViews(changes: PlannedChange[], direction: Direction): View[] {
  let room = MAX_PRINTED_DIFFS;
  return [...Map.groupBy(changes, ({ during }) => during)].flatMap(([during, ofGroup]) => {
    // History is never among those that are only counted.
    const shown = ofGroup.filter(({ details }) => room-- > 0 || details !== undefined);
    const rest = ofGroup.length - shown.length;
    return [
      ...(during === undefined ? [] : listed(`${headingOf(during)}:`, pathsOf(ofGroup))),
      ...shown.map((it) => {
        const details = direction === 'made' ? detailsOf(it) : (it.details ?? []);
        return viewOf({ label: it.path, summary: it.summary(direction), details }, hunksOf(it, direction));
      }),
      ...(rest > 0 ? [text(`…and ${rest} more ${rest === 1 ? 'file' : 'files'}.`)] : []),
    ];
  });
}

export function viewOf(
  { label, summary, details }: Pick<ReviewItem, 'label' | 'summary' | 'details'>,
  hunks: string[],
): View {
  if (hunks.length === 0) return text([`${label}: ${summary}`, ...details.map((line) => `  ${line}`)].join('\n'));
  const lines = joinHunks(hunks).split('\n');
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

function pathsOf(changes: PlannedChange[]): string[] {
  return changes.map(({ path }) => path);
}

export function text(content: string): View {
  return { type: 'text', text: content };
}

export function listed(title: string, items: string[]): View[] {
  return items.length === 0 ? [] : [{ type: 'list', title, items: shortened(items) }];
}

export function shortened(items: string[]): string[] {
  return firstOf(items, MAX_LISTED);
}

export function fileCount(count: number): string {
  return `${count} ${count === 1 ? 'file' : 'files'}`;
}
