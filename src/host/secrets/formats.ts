// Finds secrets by their shape alone.
import { URL_PASSWORD } from '../../lib/text/secret-names.ts';
import { findAssignments } from './assignments.ts';
import { findConfigFields } from './config-fields.ts';
import { findPrivateKeys } from './private-keys.ts';
import { lint } from './secretlint.ts';
import { merged, spansOf, type Span } from './spans.ts';
import { isDistinctive, isPlaceholder, looksRandom } from './values.ts';

/** Every key is, or is in, a run of this many of these characters. */
const MIN_RUN = 20;
const IS_KEY_CHAR = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+/.=-]/.test(String.fromCharCode(code))));
const WORDS_AND_MARKS = /(?:[A-Z]|(?<![A-Za-z]))[a-z]{2,15}(?![a-z])|(?<![A-Za-z\d])[A-Z]{2,15}(?![A-Za-z\d])|[\W_]/g;
const MIN_ODD_CHARS = 4;
/** Enough for the name that some rules look for before a key. */
const CONTEXT_CHARS = 40;

/** What secretlint's preset lacks. */
const MORE_FORMATS = {
  jwt: /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}/g,
  'google-api-key': /(?<![\w-])AIza[\w-]{35}(?![\w-])/g,
  'api-key': /(?<![\w-])sk-[\w-]{32,}/g,
  'bearer-token': /(?<=\bBearer )[\w.~+/-]{20,}=*/g,
};

export function findFormats(text: string): Span[] {
  const valueOf = ({ start, end }: Span): string => text.slice(start, end);
  const passwords = text.includes('://') ? spansOf(URL_PASSWORD, text, 'url-password') : [];
  const guesses = [...passwords.filter((span) => isRealPassword(valueOf(span))), ...findAssignments(text)];
  const runs = longRuns(text);
  const spans = [...findKeys(text, runs), ...guesses, ...findConfigFields(text)];
  return [...findPrivateKeys(text, runs), ...spans.filter((span) => !isPlaceholder(valueOf(span)))];
}

/** In source, that place in a URL mostly holds a word or an expression. */
function isRealPassword(password: string): boolean {
  if (password.includes('/') && !looksRandom(password)) return false;
  return /^[\w!#%&*+./=^~-]+$/.test(password) && /\d/.test(password) && isDistinctive(password);
}

/** It looks at each stretch from its end, and so skips most of a text. A regular expression takes five times as long. */
export function longRuns(text: string): Span[] {
  const runs: Span[] = [];
  const isKeyChar = (at: number): boolean => IS_KEY_CHAR[text.charCodeAt(at)] === 1;
  for (let start = 0; start + MIN_RUN <= text.length;) {
    let [first, end] = [start + MIN_RUN, start + MIN_RUN];
    while (first > start && isKeyChar(first - 1)) first--;
    if (first === start) {
      while (isKeyChar(end)) end++;
      runs.push({ start, end, name: '' });
    }
    start = first === start ? end : first;
  }
  return runs;
}

/** The rules see only the runs that are not made of words. Most source has none, and then they are not even loaded. */
function findKeys(text: string, runs: Span[]): Span[] {
  const excerpts = merged(
    runs
      .filter(({ start, end }) => text.slice(start, end).replaceAll(WORDS_AND_MARKS, '').length >= MIN_ODD_CHARS)
      .map((run) => ({ ...run, start: Math.max(0, run.start - CONTEXT_CHARS) })),
  );
  if (excerpts.length === 0) return [];
  // In JSON, the `n` of a line break would pass for the start of the key's word.
  const content = excerpts
    .map(({ start, end }) => `${text.slice(start, end)}\n`)
    .join('')
    .replaceAll(/\\[nrt]/g, '  ');
  const more = Object.entries(MORE_FORMATS)
    .flatMap(([name, pattern]) => spansOf(pattern, content, name))
    .filter(({ start, end }) => looksRandom(content.slice(Math.max(start, end - 64), end)));

  let [index, offset] = [0, 0];
  return merged([...lint(content), ...more]).map(({ start, end, name }) => {
    for (let excerpt; (excerpt = excerpts[index]) && start > offset + excerpt.end - excerpt.start; index++) {
      offset += excerpt.end - excerpt.start + 1;
    }
    const shift = (excerpts[index]?.start ?? 0) - offset;
    return { start: start + shift, end: end + shift, name };
  });
}
