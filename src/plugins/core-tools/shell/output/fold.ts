import { escapeRegExp } from '../../../../lib/text/strings.ts';
import type { Condense } from '../../../../sdk/index.ts';
import { Excerpt } from './excerpt.ts';
import { toLines, variedFirst, type Line } from './lines.ts';
import type { Purpose } from './purpose.ts';

/** Folding more would hold up the screen, so it is only cut to its head and tail. */
const MAX_LINES = 300_000;
/** Any program's output is a log if it has this many routine lines, and they are this share of it. */
const MIN_ROUTINE = { lines: 20, share: 0.2 };
/** The last lines hold the summary, whatever the runner. Those at the very ends are shown even if they are routine. */
const ENDS = { lines: 3, summaryLines: 15, chars: 2500 };
/** How far from a problem its details may lie, in lines, and how much the problems with their details may fill. */
const DETAILS = { before: 20, after: 60, problems: 1000, chars: 16_000 };
/** A log's other lines are all shown up to the first size. Past it, a sample of the warnings and of the rest is. */
const REMAINDER = { wholeChars: 6000, warningChars: 4000, otherChars: 2000 };
/** A sample has no more lines than this that differ only in their numbers. */
const MOST_ALIKE = 3;
/** The lines after a warning that most likely quote its source. */
const WARNING_LINES = 12;
/** What is shown of the ends of output that is no log and does not fit. */
const HEAD_AND_TAIL_CHARS = 12_000;
const MIN_LINE_CHARS = 1000;
/** The rest of the limit is for what claw says after the output. */
const SHOWN_SHARE = 0.9;
/** Output that fits is shown whole unless folding saves this much, which is well over what its last line costs. */
const MIN_SAVED_CHARS = 800;
/** Beside a list of names, only so many routine lines in a row are taken for a runner's. */
const MIN_RUN_BESIDE_DATA = 10;

/** Shortens a command's output to its failures, errors and summary. In a log, places in `folder` lose that prefix. */
export function folding(purpose: Purpose, folder?: string): Condense {
  return (output, limit) => {
    const fits = Buffer.byteLength(output) <= limit;
    if (fits && purpose.printsData && (purpose.printsText || !purpose.printsLog)) return undefined;
    const texts = output.trimEnd().split('\n', MAX_LINES + 1);
    if (texts.length > MAX_LINES) return undefined;
    const lines = toLines(texts, !purpose.printsData || !fits);
    const routine = lines.filter(({ kind }) => kind === 'routine').length;
    const isLog = purpose.printsLog || routine >= Math.max(MIN_ROUTINE.lines, lines.length * MIN_ROUTINE.share);
    let excerpt: Excerpt;
    if (!isLog && purpose.printsData) return undefined;
    if (!isLog) excerpt = excerptOfAnyOutput(lines, limit, fits);
    else if (purpose.printsData) excerpt = excerptOfLogAndData(lines, limit, fits);
    else excerpt = excerptOfLog(folder === undefined ? lines : withShortPlaces(lines, folder), limit);
    const text = excerpt.render();
    if (fits && output.length - text.length < MIN_SAVED_CHARS) return undefined;
    return { text, leftOut: excerpt.describeRest() };
  };
}

function excerptOfLog(lines: readonly Line[], limit: number): Excerpt {
  const excerpt = withEndsAndProblems(lines, limit, DETAILS.chars, false);
  excerpt.add(lines.filter(({ kind }) => kind === 'problem'));
  addRemainder(excerpt, lines);
  return excerpt;
}

/** Nothing says where the data ends and the log begins, so only long runs of routine lines are left out if all fits. */
function excerptOfLogAndData(lines: readonly Line[], limit: number, fits: boolean): Excerpt {
  const excerpt = withEndsAndProblems(lines, limit, DETAILS.chars, fits);
  const runLengths = lines.map(() => 0);
  for (let start = 0, end = 0; start < lines.length; start = end + 1) {
    for (end = start; lines[end]?.kind === 'routine';) end++;
    runLengths.fill(end - start, start, end);
  }
  const kept = lines.filter((line) => (fits ? (runLengths[line.index] ?? 0) < MIN_RUN_BESIDE_DATA : isNotable(line)));
  excerpt.add(fromBothEnds(kept));
  return excerpt;
}

function excerptOfAnyOutput(lines: readonly Line[], limit: number, fits: boolean): Excerpt {
  const excerpt = withEndsAndProblems(lines, limit, DETAILS.chars / 2, fits);
  excerpt.add(fromBothEnds(lines), fits ? Infinity : HEAD_AND_TAIL_CHARS);
  return excerpt;
}

/** With `isWhole`, no line is cut, and there is room for all. */
function withEndsAndProblems(lines: readonly Line[], limit: number, detailChars: number, isWhole: boolean): Excerpt {
  const lineChars = Math.max(MIN_LINE_CHARS, Math.floor(limit / 2 / (lines.filter(isNotable).length || 1)));
  const excerpt = isWhole ? new Excerpt(lines, Infinity, Infinity) : new Excerpt(lines, limit * SHOWN_SHARE, lineChars);
  excerpt.add(endsOf(lines), ENDS.chars);
  excerpt.add(withDetails(variedFirst(lines.filter(({ kind }) => kind === 'problem')), lines), detailChars);
  return excerpt;
}

/** A place is a file with a line number. Any other path may be the very thing that a test compares. */
function withShortPlaces(lines: readonly Line[], folder: string): Line[] {
  const prefix = new RegExp(
    String.raw`(?<=^|[\s("'\[])(?:file://)?${escapeRegExp(folder)}/(?=[^\s:("]{1,300}(?:[:(]\d|", line \d))`,
    'g',
  );
  return lines.map((line) => (isNotable(line) ? { ...line, text: line.text.replaceAll(prefix, '') } : line));
}

function isNotable({ kind }: Line): boolean {
  return kind !== 'routine' && kind !== 'frame';
}

function endsOf(lines: readonly Line[]): Line[] {
  const summary = lines.slice(-ENDS.summaryLines).filter(isNotable);
  return [...lines.slice(-ENDS.lines).reverse(), ...summary.reverse(), ...lines.slice(0, ENDS.lines)];
}

/** The nearer a line is to a problem, and the earlier that problem, the sooner it comes. A routine line ends the details. */
function withDetails(problems: readonly Line[], lines: readonly Line[]): Line[] {
  const ranked = problems.slice(0, DETAILS.problems).flatMap((problem, nth) => {
    const before = lines.slice(Math.max(0, problem.index - DETAILS.before), problem.index).reverse();
    const after = lines.slice(problem.index + 1, problem.index + 1 + DETAILS.after);
    const details = [before, after].flatMap((side) => {
      const end = side.findIndex(({ kind }) => kind === 'routine' || kind === 'warning');
      const near = side.slice(0, end === -1 ? undefined : end).filter(isNotable);
      const weight = Math.sqrt(nth + 1) * (side === before ? 2 : 1);
      return near.map((line, distance) => ({ line, rank: (distance + 1) * weight }));
    });
    return [{ line: problem, rank: nth / 10 }, ...details];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ line }) => line);
}

function addRemainder(excerpt: Excerpt, lines: readonly Line[]): void {
  const rest = lines.filter((line) => isNotable(line) && !excerpt.has(line));
  if (rest.reduce((sum, { text }) => sum + text.length + 1, 0) <= REMAINDER.wholeChars) return excerpt.add(rest);
  const warnings: Line[] = [];
  const others: Line[] = [];
  for (const line of rest) {
    if (line.kind === 'warning') warnings.push(line);
    else if (line.index > (warnings.at(-1)?.index ?? -Infinity) + WARNING_LINES) others.push(line);
  }
  // Some compilers give a warning's place on the next line.
  const placeOf = ({ index }: Line): Line[] =>
    lines.slice(index + 1, index + 2).filter(({ kind, text }) => kind === 'other' && /\w:\d/.test(text));
  excerpt.add(
    variedFirst(warnings, MOST_ALIKE).flatMap((warning) => [warning, ...placeOf(warning)]),
    REMAINDER.warningChars,
  );
  excerpt.add(variedFirst(others.reverse(), MOST_ALIKE), REMAINDER.otherChars);
}

function* fromBothEnds(lines: readonly Line[]): Generator<Line> {
  for (let taken = 0; taken < lines.length; taken++) {
    const line = lines.at(taken % 2 === 0 ? -1 - taken / 2 : (taken - 1) / 2);
    if (line !== undefined) yield line;
  }
}
