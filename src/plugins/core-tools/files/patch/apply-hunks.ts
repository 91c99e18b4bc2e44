import type { YieldFn } from '../../../../lib/async/yield.ts';
import { hunksBetween } from '../../../../lib/text/hunks.ts';
import { linesOf } from '../../../../lib/text/lines.ts';
import { messageOf } from '../../../../sdk/index.ts';
import { crToLf, hasOnlyCr, lfToCr } from '../line-endings.ts';
import { indentOf } from '../reindent.ts';
import { rewrite } from '../rewrite.ts';
import type { PatchHunk } from './changes.ts';
import { placeHunks, type Placement } from './place.ts';

export interface Patched {
  text: string;
  /** The first line that each hunk changed, as it was numbered before. */
  lines: number[];
  /** A sentence for each thing that claw assumed. */
  notes: string[];
}

/** What takes the place of the lines from `start` up to `end`. */
interface Splice {
  label: string;
  start: number;
  end: number;
  lines: string[];
}

const withoutBreak = (line: string): string => line.slice(0, line.endsWith('\r\n') ? -2 : -1);
const breakOf = (line = ''): string => (line.endsWith('\r\n') ? '\r\n' : '\n');

/** Applies the hunks of one section to the text of the file `name`, or throws the reasons why it cannot. */
export async function applyHunks(name: string, before: string, hunks: PatchHunk[], yieldFn: YieldFn): Promise<Patched> {
  const isCrOnly = hasOnlyCr(before);
  const lines = linesOf(isCrOnly ? crToLf(before) : before);
  // The last line gets a break for the time being, so that it is a line like any other.
  const hadFinalBreak = lines.at(-1)?.endsWith('\n') ?? true;
  if (!hadFinalBreak) {
    const last = lines.pop()!;
    lines.push(last + (last.endsWith('\r') ? '\r\n' : breakOf(lines.at(-1))));
  }

  const placements = await placeHunks(name, lines.map(withoutBreak), hunks, yieldFn);
  const splices = placements
    .map((each) => spliceFor(each, lines, name))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const pieces: string[] = [];
  for (const [index, splice] of splices.entries()) {
    const previous = splices[index - 1];
    if (previous && splice.start < previous.end) {
      throw new Error(`${previous.label} and ${splice.label} change the same lines of ${name}. Join them into one.`);
    }
    pieces.push(lines.slice(previous?.end ?? 0, splice.start).join(''), splice.lines.join(''));
  }
  const whole = pieces.join('') + lines.slice(splices.at(-1)?.end ?? 0).join('');
  const text = (finalBreakAskedFor(placements, lines.length) ?? hadFinalBreak) ? whole : withoutBreak(whole);
  return {
    text: isCrOnly ? lfToCr(text) : text,
    lines: splices.map(({ start }) => start + 1),
    notes: placements.flatMap(({ label, notes }) => notes.map((note) => `${label} ${note}`)),
  };
}

/** Leaves out the context at both ends, which the next hunk may share. */
function spliceFor(placement: Placement, all: string[], name: string): Splice {
  const { label, start, from } = placement;
  const old = all.slice(start, start + from.length);
  let lines: string[];
  try {
    lines = rewritten(placement, old, breakOf(all[start - 1] ?? all[0]));
  } catch (cause) {
    throw new Error(`${label} of ${name}: ${messageOf(cause)}`, { cause });
  }
  const shortest = Math.min(old.length, lines.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === lines[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
  return { label, start: start + head, end: start + old.length - tail, lines: lines.slice(head, lines.length - tail) };
}

function rewritten(placement: Placement, old: string[], lineEnding: string): string[] {
  const { from, to } = withTrueContext(placement, old.map(withoutBreak));
  // After a line break, the first line cannot be taken for the rest of a longer one.
  const textOf = (lines: string[]): string => ['', ...lines, ''].join('\n');
  const text = rewrite({ found: lineEnding + old.join(''), from: textOf(from), to: textOf(to), lineEnding });
  return linesOf(text).slice(1);
}

/**
 * New lines are shifted by as much as the old ones were off. That would be wrong where only the context is off: where
 * the removed lines are indented rightly, or where the context just lacks the space that marks it.
 */
function withTrueContext({ from, to }: Placement, real: string[]): { from: string[]; to: string[] } {
  const isOff = (at: number): boolean => from[at]!.trim() !== '' && indentOf(from[at]!) !== indentOf(real[at]!);
  const off = [...from.keys()].filter(isOff);
  if (off.length === 0) return { from, to };
  const runs = hunksBetween(from, to);
  const removed = runs.flatMap(({ start, end, lines }) => (lines ? [...from.keys()].slice(start, end) : []));
  const lacksMark = off.every((at) => ` ${indentOf(from[at]!)}` === indentOf(real[at]!));
  if (removed.some(isOff) || !(lacksMark || removed.some((at) => indentOf(from[at]!) !== ''))) return { from, to };
  return {
    from: runs.flatMap(({ start, end, lines }) => (lines ? from : real).slice(start, end)),
    to: runs.flatMap(({ start, end, lines }) => lines ?? real.slice(start, end)),
  };
}

/** Undefined unless a hunk at the file's end has `\ No newline at end of file` on one side only. */
function finalBreakAskedFor(placements: Placement[], lineCount: number): boolean | undefined {
  const { hunk } = placements.findLast(({ start, from }) => start + from.length === lineCount) ?? {};
  if (hunk === undefined) return undefined;
  const [had, has] = [hunk.old_string, hunk.new_string].map((text) => text === '' || text.endsWith('\n'));
  return had === has ? undefined : has;
}
