import { nearest } from '../../../../lib/text/nearest.ts';
import { toLf } from '../line-endings.ts';
import { rangeText, union, within, type LineRange } from '../line-ranges.ts';
import { pageOf, type Page } from '../page.ts';
import { shortLine } from '../partial-words.ts';
import type { TextRequest } from '../read-text.ts';
import { definitionsIn, type Definition } from './definitions.ts';
import { languageOf } from './languages.ts';

const MAX_ROWS = 500;
const MAX_ROW_CHARS = 120;
const MAX_DEPTH = 6;
/** More definitions of one name than this, or more text, are listed and not shown. */
const MAX_MATCHES = 20;
const MAX_MATCH_CHARS = 150_000;
/** A comment, decorator, attribute or template line, which belongs to the definition below it. */
const PREAMBLE = /^\s*(\/[/*]|\*( |\/|$)|#( |\[|$)|@|template\b|-- )/;

/** `path` is the definition's name after those of the ones around it. */
type Nested = Definition & { path: string[]; depth: number };

/** The pages that hold a symbol, or else a text that lists the definitions. */
export async function readDefinitions(name: string, source: Buffer, request: TextRequest): Promise<Page[] | string> {
  const language = languageOf(name);
  // The C parser does not take a carriage return for part of a line's end.
  const text = toLf(source.toString());
  const lines = text.split('\n');
  const definitions = nested(await definitionsIn(text, language));
  const { symbol, offset, limit = Infinity } = request;
  const asked: LineRange = [offset || 1, (offset || 1) + limit - 1];
  const caveat = language
    ? []
    : ['[claw has no parser for this kind of file, so this goes by keywords and indentation.]'];
  if (definitions.length === 0) {
    const total = lines.length - Number(lines.at(-1) === '');
    return [...caveat, `No definitions were found in the ${total} lines of ${name}. Read it, or use grep_search.`].join(
      '\n',
    );
  }
  if (!symbol) return [...caveat, outlineOf(definitions, lines, asked)].join('\n');

  const matches = definitions.filter((definition) => isNamed(definition, symbol));
  if (matches.length === 0) {
    const meant = nearest(
      symbol,
      definitions.map((definition) => definition.name),
    );
    const problem = `${name} does not define ${symbol}.${meant ? ` Did you mean ${meant}?` : ''} Its outline is:`;
    return [...caveat, problem, outlineOf(definitions, lines, asked)].join('\n');
  }
  const whole = union(
    matches.map(({ first, last }) => [language === 'markdown' ? first : withPreamble(first, lines), last]),
  );
  const ranges = within(whole, [offset || 1, Infinity]);
  const pages = await Promise.all(ranges.slice(0, MAX_MATCHES).map((range) => pageWith(range, source, limit)));
  const chars = pages.reduce((sum, { rows }) => sum + rows.join('').length, 0);
  if (ranges.length > 0 && ranges.length <= MAX_MATCHES && chars <= MAX_MATCH_CHARS) return pages;
  return `Read the one that you want by offset and limit. ${symbol} is at:\n${outlineOf(matches, lines, [1, Infinity])}`;
}

function nested(definitions: Definition[]): Nested[] {
  const open: Nested[] = [];
  const all: Nested[] = [];
  for (const definition of definitions) {
    while (open.length > 0 && open.at(-1)!.last < definition.last) open.pop();
    const path = [...(open.at(-1)?.path ?? []), ...partsOf(definition.name)];
    all.push({ ...definition, path, depth: open.length });
    open.push(all.at(-1)!);
  }
  return all;
}

function partsOf(name: string): string[] {
  return name.split(/[.:#()*]+|->/).filter((part) => part !== '' && part !== 'prototype');
}

/** By its own name, or with its owners' as in `Parser.parse` and `Parser::parse`. */
function isNamed({ name, path }: Nested, symbol: string): boolean {
  const wanted = partsOf(symbol.trim());
  return name === symbol || (wanted.length > 0 && wanted.join('.') === path.slice(-wanted.length).join('.'));
}

function withPreamble(first: number, lines: string[]): number {
  while (first > 1 && PREAMBLE.test(lines[first - 2]!)) first--;
  return first;
}

async function pageWith([first, last]: LineRange, source: Buffer, limit: number): Promise<Page> {
  const page = await pageOf([source], { offset: first, limit: Math.min(last - first + 1, limit) });
  return page.next === last + 1 ? { ...page, next: undefined } : page;
}

/** One row for each line that starts a definition: its range, and that line. */
function outlineOf(definitions: Nested[], lines: string[], [from, to]: LineRange): string {
  const listed = definitions.filter(
    ({ line }, index) => line >= from && line <= to && line !== definitions[index - 1]?.line,
  );
  if (listed.length === 0) return '[No definition starts in those lines.]';
  const rows = listed.slice(0, MAX_ROWS).map(({ line, first, last, depth }) => {
    const signature = shortLine(lines[line - 1]!.trimStart(), MAX_ROW_CHARS).replace(/ ?\{$/, '');
    return `${rangeText([first, last])}\t${' '.repeat(Math.min(depth, MAX_DEPTH))}${signature}`;
  });
  const next = listed[MAX_ROWS]?.line;
  return [...rows, ...(next === undefined ? [] : [`[There is more. Go on with outline and offset ${next}.]`])].join(
    '\n',
  );
}
