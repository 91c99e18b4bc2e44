// Decides where in a file each hunk of a section goes.
import type { YieldFn } from '../../../../lib/async/yield.ts';
import { describeMiss } from '../nearest-lines.ts';
import type { PatchHunk } from './changes.ts';
import { LineFinder, type LineMatches } from './line-finder.ts';

const MAX_NAMED_LINES = 5;
/** Looking for the nearest lines takes time, and showing them takes tokens. */
const MAX_EXPLAINED = 8;

export interface Placement {
  hunk: PatchHunk;
  /** As in `Hunk 2`. */
  label: string;
  from: string[];
  to: string[];
  /** The index of the first line that `from` stands for. */
  start: number;
  /** What claw assumed in order to put it there. Each ends a sentence that starts with the label. */
  notes: string[];
}

type Candidates = Omit<Placement, 'start'> & { starts: number[] };

/** `lines` have no line breaks. It throws an error that names every hunk with no place, or with several. */
export async function placeHunks(
  name: string,
  lines: string[],
  hunks: PatchHunk[],
  yieldFn: YieldFn,
): Promise<Placement[]> {
  const sought = hunks.flatMap(({ old_string, after = [] }) => [old_string, ...after].flatMap(linesIn));
  const finder = new LineFinder(lines, sought);
  const all: Candidates[] = [];
  for (const hunk of hunks) {
    await yieldFn();
    all.push(candidatesFor(hunk, `Hunk ${all.length + 1}`, finder));
  }
  const found = all.filter(({ starts }) => starts.length > 0);
  const [earliest, latest] = [earliestInOrder(found), latestInOrder(found)];
  const placed = found.flatMap(({ starts, ...rest }, index) => {
    // Hunks usually come in the file's order, which may rule out all places but one. Where they do not, it says nothing.
    const [first, last] = earliest && latest ? [earliest[index]!, latest[index]!] : [starts[0]!, starts.at(-1)!];
    return first === last ? [{ ...rest, start: first }] : [];
  });
  for (const [index, { start, notes }] of placed.entries()) {
    if (start < (placed[index - 1]?.start ?? 0)) notes.push('went before the hunk that it follows in the patch.');
  }
  if (placed.length === all.length) return placed;
  const isPlaced = new Set(placed.map(({ label }) => label));
  const failed = all.filter(({ label }) => !isPlaced.has(label));
  const problems = failed.slice(0, MAX_EXPLAINED).map((each) => problemWith(each, name, finder));
  const more =
    failed.length > MAX_EXPLAINED ? [`${failed.length - MAX_EXPLAINED} more hunks of ${name} fail too.`] : [];
  throw new Error([...problems, ...more].join('\n'));
}

function linesIn(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

function candidatesFor(hunk: PatchHunk, label: string, finder: LineFinder): Candidates {
  const [from, to] = [linesIn(hunk.old_string), linesIn(hunk.new_string)];
  const headers = headerLines(hunk, finder);
  const lineCount = finder.lines.length;
  const found = from.length === 0 ? insertionPoints(hunk, headers, lineCount) : matchesFor(hunk, from, headers, finder);
  const asWritten = { hunk, label, from, to, ...found };
  if (found.starts.length > 0 || from.at(-1) !== '' || to.at(-1) !== '') return asWritten;
  // Models take what follows the file's last line break for one more line.
  const last = from.slice(0, -1);
  const start = lineCount - last.length;
  const match =
    last.length === 0 ? { starts: [start] } : finder.find(last).find(({ starts }) => starts.at(-1) === start);
  return match ? { hunk, label, from: last, to: to.slice(0, -1), starts: [start], notes: notesOn(match) } : asWritten;
}

interface Found {
  starts: number[];
  notes: string[];
}

interface Headers {
  /** The lines that the innermost header that was found may mean. None if none was. */
  lines: number[];
  isAnyMissing: boolean;
}

function headerLines({ after = [] }: PatchHunk, finder: LineFinder): Headers {
  const headers: Headers = { lines: [], isAnyMissing: false };
  for (const header of after) {
    const all = finder.findHeader(linesIn(header));
    const inner = headers.lines.length === 0 ? all : headers.lines.flatMap((outer) => firstFrom(all, outer) ?? []);
    if (inner.length > 0) headers.lines = [...new Set(inner)];
    else headers.isAnyMissing = true;
  }
  return headers;
}

/** For a hunk that only adds lines, and has no context. */
function insertionPoints({ line, at_end }: PatchHunk, headers: Headers, lineCount: number): Found {
  if (at_end || lineCount === 0) return { starts: [lineCount], notes: [] };
  const assumed = (starts: number[], where: string): Found => ({
    starts,
    notes: [`has no context, so it went ${where}.`],
  });
  if (line !== undefined && line <= lineCount) return assumed([line], line === 0 ? 'first' : `after line ${line}`);
  if (headers.isAnyMissing) return { starts: [], notes: [] };
  if (headers.lines.length === 0) return assumed([lineCount], 'to the end');
  return assumed(
    headers.lines.map((header) => header + 1),
    'right after its @@ line',
  );
}

function matchesFor(hunk: PatchHunk, from: string[], headers: Headers, finder: LineFinder): Found {
  const matches = finder.find(from);
  const [firstHeader] = headers.lines;
  const lowest = firstHeader === undefined ? 0 : firstHeader - from.length + 1;
  const lastText = finder.lines.findLastIndex((line) => line.trim() !== '');
  // From the most telling sign of its place to the least. The first that leaves any match decides.
  const narrowings: ((starts: number[]) => number[])[] = [
    (starts) => (hunk.at_end ? starts.filter((start) => start + from.length > lastText).slice(-1) : []),
    (starts) => (hunk.line !== undefined && firstFrom(starts, hunk.line - 1) === hunk.line - 1 ? [hunk.line - 1] : []),
    (starts) => {
      if (firstHeader === undefined) return starts;
      if (headers.isAnyMissing) return starts.slice(countBelow(starts, lowest));
      return nextToHeaders(starts, from.length, headers.lines);
    },
  ];
  for (const narrow of narrowings) {
    for (const match of matches) {
      const starts = narrow(match.starts);
      if (starts.length === 0) continue;
      const notes = notesOn(match);
      if (headers.isAnyMissing) notes.push('has an @@ line that was not found, so its other lines placed it.');
      else if (firstHeader !== undefined && (matches.at(-1)!.starts.at(-2) ?? -Infinity) >= lowest) {
        notes.push('also fits elsewhere after its @@ line.');
      }
      return { starts, notes };
    }
  }
  return { starts: [], notes: [] };
}

function notesOn({ overlooked }: LineMatches): string[] {
  return overlooked === undefined ? [] : [`differed from the file in ${overlooked}.`];
}

/** The first match after each header, and any that has the header among its own lines. */
function nextToHeaders(starts: number[], length: number, headers: number[]): number[] {
  const next = headers.flatMap((header) => [firstFrom(starts, header - length + 1), firstFrom(starts, header + 1)]);
  return [...new Set(next)].filter((start) => start !== undefined).sort((a, b) => a - b);
}

function earliestInOrder(all: Candidates[]): number[] | undefined {
  const places: number[] = [];
  let free = 0;
  for (const { starts, from } of all) {
    const start = firstFrom(starts, free);
    if (start === undefined) return undefined;
    places.push(start);
    free = start + from.length;
  }
  return places;
}

function latestInOrder(all: Candidates[]): number[] | undefined {
  const places: number[] = [];
  let taken = Infinity;
  for (const { starts, from } of all.toReversed()) {
    const start = starts[countBelow(starts, taken - from.length + 1) - 1];
    if (start === undefined) return undefined;
    places.push((taken = start));
  }
  return places.reverse();
}

function firstFrom(sorted: number[], least: number): number | undefined {
  return sorted[countBelow(sorted, least)];
}

function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function problemWith({ hunk, label, from, starts }: Candidates, name: string, finder: LineFinder): string {
  if (starts.length > 1) {
    const advice = 'Add context lines, or name the enclosing definition after @@.';
    return `${label} fits ${starts.length} places in ${name}, at lines ${numbersOf(starts)}. ${advice}`;
  }
  if (from.length === 0) return `${label} has no context, and its @@ line is not in ${name}. Add context lines.`;
  const elsewhere = finder.find(from).at(-1)!.starts;
  if (elsewhere.length > 0) {
    return `${label} fits ${name} only before its @@ line, at line ${numbersOf(elsewhere)}. Correct one or the other.`;
  }
  return describeMiss(`${label}'s old text`, name, finder.lines.join('\n'), hunk.old_string);
}

function numbersOf(starts: number[]): string {
  const numbers = starts.slice(0, MAX_NAMED_LINES).map((start) => start + 1);
  return `${numbers.join(', ')}${starts.length > numbers.length ? ', …' : ''}`;
}
