import { definedName, indentOf } from '../definition-lines.ts';
import { GRAMMARS, type Grammar } from './grammars.ts';
import type { Language } from './languages.ts';

export interface Definition {
  name: string;
  /** The line with the name. */
  line: number;
  first: number;
  last: number;
}

/** Headings do not depend on it, and the time to parse it can grow with the square of a paragraph's length. */
const INLINE_MARKUP = [
  'Escape',
  'Entity',
  'InlineCode',
  'HTMLTag',
  'Emphasis',
  'HardBreak',
  'Link',
  'Image',
  'LinkEnd',
];

/** In the order in which they start, so each comes before those inside it. */
export async function definitionsIn(text: string, language: Language | undefined): Promise<Definition[]> {
  if (language === undefined) return byIndentation(text.split('\n'));
  return language === 'markdown' ? sectionsIn(text) : parsed(text, await GRAMMARS[language]());
}

function parsed(source: string, { parser, names, ignored }: Grammar): Definition[] {
  const text = ignored ? source.replaceAll(ignored, (word) => ' '.repeat(word.length)) : source;
  let hasErrors = false;
  const lines = lineFinder(text);
  const definitions: Definition[] = [];
  parser.parse(text).iterate({
    enter({ name: kind, type, node }) {
      hasErrors ||= type.isError;
      const parts = Object.hasOwn(names, kind) ? [names[kind]?.(node)].flat().filter((part) => !!part) : [];
      const own = parts.at(-1);
      if (!own) return;
      const name = parts.map(({ from, to }) => text.slice(from, to).replace(/^(['"])(.*)\1$/, '$2')).join('.');
      // A node may take in the blank lines after it.
      const end = node.from + text.slice(node.from, node.to).trimEnd().length;
      const first = lines(node.parent?.name === 'DecoratedStatement' ? node.parent.from : node.from);
      definitions.push({ name, line: lines(own.from), first, last: lines(end - 1) });
    },
  });
  if (!hasErrors) return definitions;
  // After a macro or new syntax, a parser may pass over whole definitions.
  const found = new Set(definitions.map(({ line }) => line));
  const missed = byIndentation(text.split('\n')).filter(({ line }) => !found.has(line));
  return [...definitions, ...missed].sort((a, b) => a.first - b.first);
}

/** A section reaches to the next heading of its level or above. */
async function sectionsIn(text: string): Promise<Definition[]> {
  const lines = lineFinder(text);
  const sections: Definition[] = [];
  const open: { level: number; section: Definition }[] = [];
  const last = lines(text.trimEnd().length);
  const parser = (await import('@lezer/markdown')).parser.configure({ remove: INLINE_MARKUP });
  parser.parse(text).iterate({
    enter({ name: kind, from, to }) {
      const level = Number(/Heading(\d)$/.exec(kind)?.[1]);
      if (!level) return;
      const line = lines(from);
      while ((open.at(-1)?.level ?? 0) >= level) open.pop()!.section.last = line - 1;
      const name = text.slice(from, to).split('\n')[0]!.replace(/^#+/, '').trim();
      const section = { name, line, first: line, last };
      open.push({ level, section });
      sections.push(section);
    },
  });
  return sections;
}

/** For a language with no parser. A definition holds the deeper lines after it, and the line that closes them. */
function byIndentation(lines: string[]): Definition[] {
  const definitions: Definition[] = [];
  const open: { indent: number; definition: Definition }[] = [];
  for (const [index, line] of lines.entries()) {
    const indent = indentOf(line);
    if (indent === undefined) continue;
    const isOwnLine = /^\s*([)\]{}]|(end|rescue|ensure|else)\b|\w+:\s*$)/.test(line);
    while (open.length > 0 && open.at(-1)!.indent >= indent + Number(isOwnLine)) open.pop();
    for (const { definition } of open) definition.last = index + 1;
    const name = definedName(line);
    if (name === undefined) continue;
    const definition = { name, line: index + 1, first: index + 1, last: index + 1 };
    open.push({ indent, definition });
    definitions.push(definition);
  }
  return definitions;
}

/** Gives the number of the line that holds an offset. */
function lineFinder(text: string): (offset: number) => number {
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return (offset) => {
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (breaks[middle]! < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
