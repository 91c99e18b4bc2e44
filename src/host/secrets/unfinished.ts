import type { Span } from './spans.ts';
import { isDistinctive, looksRandom, type Secret } from './values.ts';

/** A shorter start tells little, and would match the end of many a prompt. */
const MIN_KNOWN_START = 4;
const MAX_CHARS = 4000;
const LAST_RUN = /(?<![\w+/.-])[\w+/.-]{12,}$/;
/** Digits alone are a port. */
const OPEN_URL_PASSWORD = /(?<=:\/\/[^\s:/@[]{0,100}:)(?!\d+$)[^\s/@]+$/;

/** Where the end of a line that is still being written may be the start of a secret. */
export function findUnfinished(line: string, known: Secret[]): Span[] {
  const end = line.slice(-MAX_CHARS);
  const spanOf = (name: string, length: number): Span => ({ name, start: line.length - length, end: line.length });
  const starts = known.flatMap(({ name, value, needsName }) => {
    if (needsName === true || !isDistinctive(value)) return [];
    const first = value.slice(0, MIN_KNOWN_START);
    let at = end.indexOf(first);
    while (at !== -1 && !value.startsWith(end.slice(at))) at = end.indexOf(first, at + 1);
    return at === -1 ? [] : spanOf(name, end.length - at);
  });
  const run = LAST_RUN.exec(end)?.[0] ?? '';
  const unknown = OPEN_URL_PASSWORD.exec(end)?.[0] ?? (looksRandom(run) ? run : '');
  return unknown === '' ? starts : [...starts, spanOf('unfinished', unknown.length)];
}
