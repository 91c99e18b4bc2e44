import type { Variable } from './values.ts';

/** Also a no-break space from a web page, and the byte order mark of a file that was joined to another. */
const BLANK = String.raw`[^\S\r\n\u2028\u2029]`;
/** What shells, Docker and a list in YAML put before the name. */
const PREFIX = String.raw`(?:export|set|readonly|local|env|(?:declare|typeset)(?: -\w+)*|-)${BLANK}+|\$env:`;
/** An entry that is commented out often holds a key that still works. `:=` and `?=` are for a file that make includes. */
const ENTRY = new RegExp(
  String.raw`^${BLANK}*(?:(#)(?:#|${BLANK})*)?(?:${PREFIX})?["']?([a-z_][\w.-]*)["']?${BLANK}*([:?]?=|: )${BLANK}*`,
  'gim',
);
const QUOTED = /(?:"((?:\\[^]|[^"\\])*)"|'([^']*)'|`([^`]*)`)[ \t;]*(?:#.*)?$/my;
const REST_OF_LINE = /.*/y;

/**
 * Every value that a program might take from a .env file, or show of it. A dotenv library gives only the last of each
 * name, in its own dialect, and not as it is written.
 */
export function variablesIn(text: string): Variable[] {
  return [...text.matchAll(ENTRY)].flatMap(({ 0: lead, 1: comment, 2: name = '', 3: separator, index }) => {
    const values = valuesAt(text, index + lead.length);
    const isProse = comment !== undefined && (separator === ': ' || values[0]?.includes(' '));
    const isLiteral = text[index + lead.length] === "'";
    return isProse ? [] : values.map((value) => ({ name, value, isLiteral }));
  });
}

function valuesAt(text: string, start: number): string[] {
  QUOTED.lastIndex = REST_OF_LINE.lastIndex = start;
  const [, double, single, backtick] = QUOTED.exec(text) ?? [];
  if (double !== undefined) return [double, double.replaceAll('\\n', '\n').replaceAll(/\\(["\\$`])/g, '$1')];
  const literal = single ?? backtick;
  if (literal !== undefined) return [literal];
  const [bare = ''] = (REST_OF_LINE.exec(text)?.[0] ?? '').split(/(?:^|\s)#/, 1);
  // A shell keeps a `#` inside a word, and most libraries end the value there.
  return [bare, ...bare.split('#', 1)].map((value) => value.trim().replace(/^["']/, ''));
}
