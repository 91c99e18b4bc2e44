import { distance } from 'fastest-levenshtein';
import { shortLine } from './partial-words.ts';

const MAX_MS = 150;
const MAX_CHARS = 200;
const MAX_SHOWN = 30;
/** Odd spaces, and control, format and combining characters. With one of these, a miss looks like a match. */
const HARD_TO_SEE = /(?![ \t\n])[\p{Z}\p{Cc}\p{Cf}\p{Mn}]/gu;

/** Says that `wanted`, which the model knows as `subject`, is not in the file `name`, and what is there instead. */
export function describeMiss(subject: string, name: string, text: string, wanted: string): string {
  const near = nearestLines(text, wanted);
  if (!near) return `${subject} is not in ${name}. Read the file and copy the text exactly.`;
  const unseen = [...new Set(near.match(HARD_TO_SEE))].filter((character) => !wanted.includes(character));
  const codes = unseen.map((character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`);
  const hint =
    codes.length > 0 ? `\nThey hold ${codes.join(', ')}, which is hard to see and is not in ${subject}.` : '';
  return `${subject} is not in ${name}. The nearest lines are:\n${near}${hint}`;
}

/** The numbered lines of `text` that look most like `wanted`, if any do. */
function nearestLines(text: string, wanted: string): string | undefined {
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
