import { classify, type LineKind } from './classify.ts';

const MAX_REPEATED_BLOCK = 4;
const MIN_REPEATS = 3;

export interface Line {
  text: string;
  kind: LineKind;
  /** Its place in the list. */
  index: number;
  /** Its number in the whole output, from 1, and that of the last line that repeats it. */
  number: number;
  lastNumber: number;
  /** Says how often it came, if more than once. */
  repeats: string;
}

/** With `joinsRepeats`, a line or a few that come several times in a row become one copy with a count. */
export function toLines(texts: readonly string[], joinsRepeats: boolean): Line[] {
  const lines: Line[] = [];
  for (let at = 0; at < texts.length;) {
    const { size, times } = joinsRepeats ? repeatAt(texts, at) : { size: 1, times: 1 };
    for (const text of texts.slice(at, at + size)) {
      lines.push({ text, kind: 'other', index: lines.length, number: ++at, lastNumber: at, repeats: '' });
    }
    const last = lines.at(-1);
    if (times === 1 || last === undefined) continue;
    at = last.lastNumber += size * (times - 1);
    if (size === 1 && last.text.trim() === '') continue;
    last.repeats = size === 1 ? ` [${times} times]` : `\n[These ${size} lines came ${times} times]`;
  }
  const kinds = classify(lines.map(({ text }) => text));
  for (const line of lines) line.kind = kinds[line.index] ?? line.kind;
  return lines;
}

function repeatAt(texts: readonly string[], start: number): { size: number; times: number } {
  for (let size = 1; size <= MAX_REPEATED_BLOCK; size++) {
    let end = start + size;
    while (end < texts.length && texts[end] === texts[end - size]) end++;
    const times = Math.floor((end - start) / size);
    if (times >= MIN_REPEATS) return { size, times };
  }
  return { size: 1, times: 1 };
}

/**
 * Lines that differ only in their numbers are alike. The first of each sort comes first, by turns the rarest sort and the
 * commonest. When one cause fails every test, the rare lines are the tests' names, and the common one is the cause.
 */
export function variedFirst(lines: readonly Line[], mostAlike = Infinity): Line[] {
  const sorts = [
    ...Map.groupBy(lines, ({ text }) => text.slice(0, 200).replaceAll(/\b[\da-f]{7,}\b|\d+/g, '0')).values(),
  ];
  const rarest = sorts.toSorted((a, b) => a.length - b.length);
  const commonest = sorts.filter(({ length }) => length >= MIN_REPEATS).sort((a, b) => b.length - a.length);
  const byTurns = new Set(rarest.flatMap((rare, at) => [rare, commonest[at] ?? rare]));
  return [...byTurns]
    .flatMap((alike) => alike.slice(0, mostAlike).map((line, nth) => ({ line, nth })))
    .sort((a, b) => a.nth - b.nth)
    .map(({ line }) => line);
}
