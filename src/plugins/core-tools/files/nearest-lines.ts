import { distance } from 'fastest-levenshtein';
import { shortLine } from './partial-words.ts';

const MAX_MS = 150;
const MAX_CHARS = 200;
const MAX_SHOWN = 30;

/** The numbered lines of `text` that look most like `wanted`, if any do. */
export function nearestLines(text: string, wanted: string): string | undefined {
  const lines = text.replace(/\n$/, '').split('\n');
  const wantedLines = wanted.trim().split('\n', MAX_SHOWN).map(gist);
  const start = startByEqualLines(lines, wantedLines) ?? startByLikeness(lines, wantedLines);
  if (start === undefined) return undefined;
  const first = Math.max(0, start - 2);
  return lines
    .slice(first, start + wantedLines.length + 2)
    .map((line, index) => `${first + index + 1}\t${shortLine(line, MAX_CHARS)}`)
    .join('\n');
}

function gist(line: string): string {
  return line.trim().slice(0, MAX_CHARS);
}

/** Each line that is in both votes, by its length, for the start that it implies. */
function startByEqualLines(lines: string[], wanted: string[]): number | undefined {
  const places = new Map(wanted.map((line, index) => [line, index]));
  const votes = new Map<number, number>();
  let best = { start: 0, votes: 0 };
  for (const [index, line] of lines.entries()) {
    const place = places.get(gist(line));
    if (place === undefined) continue;
    const start = index - place;
    const total = (votes.get(start) ?? 0) + gist(line).length;
    votes.set(start, total);
    if (total > best.votes) best = { start, votes: total };
  }
  // A brace or two in common says nothing.
  return best.votes > 8 ? best.start : undefined;
}

function startByLikeness(lines: string[], wanted: string[]): number | undefined {
  const longest = wanted.reduce((a, b) => (b.length > a.length ? b : a));
  const deadline = performance.now() + MAX_MS;
  let best: { start?: number; misses: number } = { misses: longest.length * 0.6 };
  for (const [index, line] of lines.entries()) {
    if (index % 256 === 255 && performance.now() > deadline) break;
    // `wanted` may be only a part of the line, so the rest of a longer line counts for little.
    const misses = distance(gist(line), longest) - 0.9 * Math.max(0, gist(line).length - longest.length);
    if (misses < best.misses) best = { start: index - wanted.indexOf(longest), misses };
  }
  return best.start;
}
