import { countLines } from '../../../lib/text/unified-diff.ts';
import { MAX_EDIT_BYTES } from './fingerprint.ts';
import { crToLf, hasOnlyCr, lfToCr, toLf } from './line-endings.ts';
import { findMatches, occurrences, type Matches, type Span } from './match.ts';
import { describeMiss } from './nearest-lines.ts';
import { rewrite } from './rewrite.ts';

export interface Replacement {
  oldString: string;
  newString: string;
  replacesAll: boolean;
}

export interface Replaced {
  text: string;
  count: number;
  /** Of the first match. */
  line: number;
  /** What had to be overlooked to find a match. */
  overlooked?: string;
}

/** Makes one replacement in the text of the file `name`, or throws the reason why it cannot. */
export function replaceIn(name: string, before: string, { oldString, newString, replacesAll }: Replacement): Replaced {
  if (oldString === '') {
    if (before !== '') throw new Error(`old_string is empty, but ${name} is not. Give the text to replace.`);
    return { text: newString, count: 1, line: 1 };
  }
  const isCrOnly = hasOnlyCr(before);
  const asLf = isCrOnly ? crToLf : toLf;
  const [from, to] = [asLf(oldString), asLf(newString)];
  // An edit that changes only line endings means them literally.
  const isLiteral = from === to;
  const isConverted = isCrOnly && !isLiteral;
  const text = isConverted ? crToLf(before) : before;
  const { spans, overlooked } = isLiteral ? literalMatches(text, oldString) : findMatches(text, from);
  const [first] = spans;
  if (!first) throw new Error(describeMiss('old_string', name, text, from));
  if (spans.length > 1 && !replacesAll) throw ambiguity(name, text, spans);
  if (spans.length * (to.length - from.length) > MAX_EDIT_BYTES) throw new Error(`${name} would grow by over 64 MB.`);

  const edited = replaceSpans(text, spans, (found, lineEnding) =>
    isLiteral ? newString : rewrite({ found, from, to, lineEnding }),
  );
  if (edited.text === text) throw new Error(`That leaves ${name} as it is. Copy old_string from the file exactly.`);
  const after = isConverted ? lfToCr(edited.text) : edited.text;
  return { text: after, count: edited.count, line: lineOf(text, first), overlooked };
}

function literalMatches(text: string, wanted: string): Matches {
  return { spans: occurrences(text, wanted).map((start) => ({ start, end: start + wanted.length })) };
}

function replaceSpans(
  text: string,
  spans: Span[],
  replace: (found: string, lineEnding: string) => string,
): { text: string; count: number } {
  const replacements = new Map<string, string>();
  const pieces: string[] = [];
  const lastBreak = text.lastIndexOf('\n');
  let [done, lineBreak] = [0, -1];
  for (const { start, end } of spans) {
    if (start < done) continue;
    if (lineBreak < start) lineBreak = start > lastBreak ? lastBreak : text.indexOf('\n', start);
    const [found, lineEnding] = [text.slice(start, end), text[lineBreak - 1] === '\r' ? '\r\n' : '\n'];
    const key = `${lineEnding}${found}`;
    const replacement = replacements.get(key) ?? replace(found, lineEnding);
    replacements.set(key, replacement);
    pieces.push(text.slice(done, start) + replacement);
    done = end;
  }
  return { text: pieces.join('') + text.slice(done), count: pieces.length };
}

function lineOf(text: string, { start }: Span): number {
  return countLines(text, start) + 1;
}

function ambiguity(name: string, text: string, spans: Span[]): Error {
  const lines = spans.slice(0, 5).map((span) => lineOf(text, span));
  return new Error(
    `old_string occurs ${spans.length} times in ${name}, at lines ${lines.join(', ')}${spans.length > 5 ? ', …' : ''}. ` +
      'Add surrounding text to pick one, or set replace_all.',
  );
}
