// secretlint finds a key only when it is whole, with no line numbers or paths before its lines.
import { overlapFinder, spansOf, type Span } from './spans.ts';
import { looksRandom } from './values.ts';

const NAME = 'private-key';
const MARKER = /-----(BEGIN|END) [A-Z\d ]{1,40}-----/g;
/** Not from the `n` of an escaped line break. */
const FULL_LINE = /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]{60,}={0,2}|(?<=\\n)[A-Za-z\d+/]{60,}={0,2}/g;
const LAST_LINE = /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]{2,}={0,2}(?=$|\\[rn]|["'])|(?<=\\n)[A-Za-z\d+/]{2,}={0,2}/m;
/** The most that stands between two lines of a key, or a marker and a line: a path, a number, or the cipher's name. */
const MAX_GAP = 400;
/** PEM and PGP wrap at 64 characters, and OpenSSH at 70. Before a line may stand a diff's sign, or grep's path and number. */
const LONE_LINE = /(?<=^|^[+-]|\d-)(?:[A-Za-z\d+/]{64}|[A-Za-z\d+/]{70})$/;
const MIN_LINE_CHARS = 64;
/** A line of a key has about 40. A path, a name or a hexadecimal digest of the same length has far fewer. */
const MIN_DISTINCT_CHARS = 30;

/** The lines of each private key, with or without its markers. `runs` are the text's long runs of key characters. */
export function findPrivateKeys(text: string, runs: Span[]): Span[] {
  const lone = runs.flatMap((run) => loneLine(text, run) ?? []);
  if (lone.length === 0 && !text.includes('PRIVATE KEY')) return [];
  // Without a marker, the middle of a certificate cannot be told from that of a key.
  const publicLineAt = overlapFinder(markedLines(text, (marker) => !marker.includes('PRIVATE KEY')));
  return [
    ...markedLines(text, (marker) => marker.includes('PRIVATE KEY')),
    ...lone.filter((line) => !publicLineAt(line)),
  ];
}

function loneLine(text: string, { start, end }: Span): Span | undefined {
  if (end - start < MIN_LINE_CHARS || !/^($|\p{Cc}|\\[rn])/u.test(text.slice(end, end + 2))) return undefined;
  const run = text.slice(Math.max(start + Number(text[start - 1] === '\\'), end - MAX_GAP), end);
  const line = LONE_LINE.exec(run)?.[0] ?? '';
  // Either sign alone misses some lines, such as a first one, which starts with a header.
  const isBase64 =
    new Set(line).size >= MIN_DISTINCT_CHARS || (/[g-z]/.test(line) && /[G-Z]/.test(line) && looksRandom(line));
  return isBase64 && !/sha\d+-/.test(run) ? { start: end - line.length, end, name: NAME } : undefined;
}

/** The lines of the blocks of one kind, of which one end is enough. Source that only names the markers has none. */
function markedLines(text: string, isOfKind: (marker: string) => boolean): Span[] {
  const markers = [...text.matchAll(MARKER)];
  return [undefined, ...markers].flatMap((before, index) => {
    const after = markers[index];
    const isOpened = before?.[1] === 'BEGIN' && isOfKind(before[0]);
    const isClosed = after?.[1] === 'END' && isOfKind(after[0]);
    if (!isOpened && !isClosed) return [];
    const from = before === undefined ? 0 : before.index + before[0].length;
    const lines = keyLines(text.slice(from, after?.index), isOpened, isClosed);
    return lines.map(({ start, end }) => ({ start: from + start, end: from + end, name: NAME }));
  });
}

function keyLines(body: string, isOpened: boolean, isClosed: boolean): Span[] {
  const all = spansOf(FULL_LINE, body, NAME);
  const endsRun = (line: Span, at: number): boolean => (all[at + 1]?.start ?? body.length) - line.end > MAX_GAP;
  const startsRun = (line: Span, at: number): boolean => line.start - (all[at - 1]?.end ?? 0) > MAX_GAP;
  const gap = all.findIndex(startsRun);
  const lines = isOpened ? all.slice(0, gap === -1 ? undefined : gap) : all.slice(all.findLastIndex(endsRun) + 1);
  const end = lines.at(-1)?.end;
  const last = end !== undefined && isClosed ? LAST_LINE.exec(body.slice(end, end + MAX_GAP)) : null;
  if (end === undefined || last === null) return lines;
  return [...lines, { start: end + last.index, end: end + last.index + last[0].length, name: NAME }];
}
