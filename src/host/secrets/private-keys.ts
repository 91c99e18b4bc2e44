// secretlint finds a key only when it is whole, with no line numbers or paths before its lines.
import { spansOf, type Span } from './spans.ts';

const NAME = 'private-key';
const MARKER = /-----(BEGIN|END) [A-Z\d ]{1,40}-----/g;
/** Not from the `n` of an escaped line break. */
const FULL_LINE = /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]{60,}={0,2}|(?<=\\n)[A-Za-z\d+/]{60,}={0,2}/g;
const LAST_LINE = /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]{2,}={0,2}(?=$|\\[rn]|["'])|(?<=\\n)[A-Za-z\d+/]{2,}={0,2}/m;
/** The most that stands between two lines of a key, or a marker and a line: a path, a number, or the cipher's name. */
const MAX_GAP = 400;

/** The lines of each private key, of which one end is enough. Source that only names the markers has none. */
export function findPrivateKeys(text: string): Span[] {
  if (!text.includes('PRIVATE KEY')) return [];
  const markers = [...text.matchAll(MARKER)];
  return [undefined, ...markers].flatMap((before, index) => {
    const after = markers[index];
    const isOpened = before?.[1] === 'BEGIN' && before[0].includes('PRIVATE KEY');
    const isClosed = after?.[1] === 'END' && after[0].includes('PRIVATE KEY');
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
