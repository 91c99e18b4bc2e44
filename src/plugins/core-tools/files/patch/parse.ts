// Reads the text of a patch in OpenAI's format. An error's message has no full stop, since validation adds to it.
import { toLf } from '../line-endings.ts';
import type { PatchChange, PatchHunk } from './changes.ts';

const BEGIN = /^\*\*\* Begin Patch[\s*]*$/i;
const END = /^\*\*\* End Patch[\s*]*$/i;
const END_OF_FILE = /^\*\*\* End of File[\s*]*$/i;
const FILE = /^\*\*\* (Add|Update|Delete) File:(.*)$/is;
const MOVE = /^\*\*\* Move to:(.*)$/is;
const NO_NEWLINE = /^\\ No newline at end of file\s*$/;
/** A blank line, a fence, or the start or end of a heredoc. No `cd`, which would change what the paths mean. */
const WRAPPER = /^(?:(?:```|~~~)[`~\w]*|(?:apply_?patch *)?(?:<<-? *['"]?\w+['"]?)?|[A-Z_]+)$/;
/** As in `-12,5 +12,6 @@`, `12` and `line 12`. */
const LINE_NUMBER = /^(?:-(\d+)(?:,\d+)? \+\d+(?:,\d+)?(?: *@@|$)|(?:lines? )?(\d+)(?:[-,]\d+)?(?: *@@|$))/i;

interface Section {
  action: string;
  path: string;
  /** The number of its first line in the patch. */
  number: number;
  body: string[];
}

/** A hunk as it is written. */
interface HunkText {
  /** What follows its `@@`. */
  header: string;
  lines: string[];
  atEnd?: boolean;
}

export function parsePatch(text: string): PatchChange[] {
  const patch = text.toWellFormed().trimStart();
  // Where the patch's own lines end in LF, a carriage return belongs to a file's content.
  const lines = (/^[^\n]*\r\n/.test(patch) ? toLf(patch) : patch).split('\n');
  return sectionsOf(lines).flatMap((section, index) => {
    if (section.action === 'add') return addition(section);
    return section.action === 'delete' ? deletion(section) : update(section, index + 1);
  });
}

function sectionsOf(lines: string[]): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const [index, line] of lines.entries()) {
    const [, action, path = ''] = FILE.exec(line) ?? [];
    if (action !== undefined) {
      open = { action: action.toLowerCase(), path: pathIn(path, index + 1), number: index + 1, body: [] };
      sections.push(open);
    } else if (END.test(line)) open = undefined;
    else if (open) open.body.push(line);
    else if (!BEGIN.test(line) && !WRAPPER.test(line.trim())) {
      throw badLine(line, index + 1, 'is in no "*** Add File:", "*** Update File:" or "*** Delete File:" section');
    }
  }
  // Its last hunk may lack the lines that were to replace those that it removes.
  if (open) throw new Error('the patch may have been cut off, since its last line is not "*** End Patch"');
  if (sections.length === 0) throw new Error('the patch names no file');
  return sections;
}

function pathIn(text: string, number: number): string {
  const path = text.trim().replace(/^(["`])(.*)\1$/, '$2');
  if (path === '') throw new Error(`line ${number} of the patch names no file`);
  return path;
}

function addition({ path, number, body }: Section): PatchChange {
  const lines = body.slice(0, body.findLastIndex((line) => line.trim() !== '' && !END_OF_FILE.test(line)) + 1);
  const hasFinalNewline = !NO_NEWLINE.test(lines.at(-1) ?? '');
  const content = (hasFinalNewline ? lines : lines.slice(0, -1)).map((line, index) => {
    if (index === 0 && line.startsWith('@@')) return '';
    if (line.startsWith('+') || line.trim() === '') return `${line.slice(1)}\n`;
    throw badLine(line, number + 1 + index, 'must start with +, as each line of a new file does');
  });
  return { path, content: content.join('').slice(0, hasFinalNewline ? undefined : -1) };
}

function deletion({ path, number, body }: Section): PatchChange {
  const stray = body.findIndex((line) => line.trim() !== '');
  if (stray !== -1) throw badLine(body[stray]!, number + 1 + stray, 'follows "*** Delete File:", which takes no lines');
  return { path, content: '', deleted: true };
}

function update({ path: from, number, body }: Section, section: number): PatchChange[] {
  let path = from;
  const texts: HunkText[] = [{ header: '', lines: [] }];
  const first = hasUnifiedHeader(body) ? 2 : 0;
  for (const [index, line] of body.entries().drop(first)) {
    const text = texts.at(-1)!;
    const [, destination] = MOVE.exec(line) ?? [];
    if (destination !== undefined) path = pathIn(destination, number + 1 + index);
    else if (line.startsWith('@@')) texts.push({ header: line.slice(2).trim(), lines: [] });
    else if (END_OF_FILE.test(line)) text.atEnd = true;
    else if (line.startsWith('***')) throw badLine(line, number + 1 + index, 'is no marker that a section can hold');
    else text.lines.push(line.replace(/\r$/, ''));
  }
  const hunks = hunksOf(texts).map((hunk) => ({ path, ...hunk, section }));
  if (path !== from)
    return [{ path: from, content: '', deleted: true }, { path, content: '', moved_from: from }, ...hunks];
  if (hunks.length === 0) throw new Error(`the section for ${path} has no line that starts with + or -`);
  return hunks;
}

function hasUnifiedHeader([old = '', now = '', next = '']: string[]): boolean {
  return old.startsWith('--- ') && now.startsWith('+++ ') && next.startsWith('@@');
}

/** A hunk that changes nothing says where the next one is, as a header does. */
function hunksOf(texts: HunkText[]): Omit<PatchHunk, 'path'>[] {
  const hunks: Omit<PatchHunk, 'path'>[] = [];
  let after: string[] = [];
  for (const text of texts) {
    const [numbers = '', unified, bare] = LINE_NUMBER.exec(text.header) ?? [];
    const header = text.header.slice(numbers.length).replace(/@@$/, '').trim();
    if (header !== '') after.push(header);
    const lines = withoutEmptyEdges(text.lines);
    const old = sideOf(lines, '+');
    if (!lines.some((line) => /^[+-]/.test(line))) {
      if (old.trim() !== '') after.push(old);
      continue;
    }
    const line = unified ?? (old === '' ? undefined : bare);
    hunks.push({
      old_string: old,
      new_string: sideOf(lines, '-'),
      ...(after.length > 0 && { after }),
      ...(line !== undefined && { line: Number(line) }),
      ...(text.atEnd && { at_end: true }),
    });
    after = [];
  }
  return hunks;
}

/** An empty line there may only set hunks apart, so it must not decide where one goes. */
function withoutEmptyEdges(lines: string[]): string[] {
  return lines.slice(Math.max(0, lines.findIndex(Boolean)), lines.findLastIndex(Boolean) + 1);
}

/** The text before or after a hunk. A line with no mark is context that lacks its space, and has to match like any other. */
function sideOf(lines: string[], otherMark: '+' | '-'): string {
  return lines
    .map((line, index) => {
      if (line.startsWith(otherMark) || NO_NEWLINE.test(line)) return '';
      return line.replace(/^[ +-]/, '') + (NO_NEWLINE.test(lines[index + 1] ?? '') ? '' : '\n');
    })
    .join('');
}

function badLine(line: string, number: number, problem: string): Error {
  return new Error(`line ${number} of the patch, ${JSON.stringify(line.slice(0, 80))}, ${problem}`);
}
