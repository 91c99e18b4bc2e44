import { dim, unstyled, type Style } from '../style.ts';
import { clean, indented, wrap } from '../text.ts';
import { Highlighter } from './highlight.ts';
import { markdownRows } from './markdown.ts';

const FENCE = /^( *(?:(?:[-+*]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,}) *([\w+#-]*)/;
const LIST_ITEM = /^ *([-+*]|\d{1,9}[.)]) /;
const HEADING = /^#{1,6} /;
const TABLE_RULE = /^[ |:]*-[ |:-]*$/;
const BARE_MARKS = /^[ #*`>+-]*$|(?<= )[*`]+$/;
const OPEN_BOLD = /(?<![^ (])(\*\*\p{L}[^*`]*)\*?$/u;
/** Longer blocks and lines are printed in parts, so that the cost of a delta does not grow with them. */
const MAX_BLOCK_CHARS = 3000;
const MAX_TABLE_CHARS = 30_000;

interface Fence {
  marker: string;
  indent: number;
  highlighter: Highlighter;
}

/** Draws Markdown as it arrives. It holds back only the block that is still open, and gives out each row once. */
export class MarkdownStream {
  readonly #width: () => number;
  #partial = '';
  #block: string[] = [];
  #blockChars = 0;
  #fence: Fence | undefined;
  #inList = false;
  #gap: 'start' | 'none' | 'due' = 'start';
  #finished: string[] = [];

  constructor(width: () => number) {
    this.#width = width;
  }

  /** Returns the rows that this text finished. */
  push(text: string): string[] {
    const lines = text.split('\n');
    for (const [index, line] of lines.entries()) {
      this.#partial += line;
      while (this.#partial.length > MAX_BLOCK_CHARS) this.#cutPartial();
      if (index < lines.length - 1) this.#takePartial(this.#partial.length);
    }
    return this.#finished.splice(0);
  }

  end(): string[] {
    if (this.#partial !== '') this.#takePartial(this.#partial.length);
    this.#closeBlock();
    return this.#finished.splice(0);
  }

  /** The last rows of what is held back, as they look so far. A line of code gets its colours once it is whole. */
  preview(maxRows: number): string[] {
    const partial = clean(this.#partial);
    const rows = this.#fence
      ? wrap(codeRow(this.#fence, partial, unstyled), this.#width())
      : this.#previewBlock(asIfWhole(partial), maxRows);
    return [...(this.#gap === 'due' && rows.length > 0 ? [''] : []), ...rows].slice(-maxRows);
  }

  #previewBlock(partial: string, maxRows: number): string[] {
    const head = this.#tableHead();
    const lines = [...head, ...this.#block.slice(head.length).slice(-maxRows)];
    if (partial.trim() === '') return this.#render(lines);
    return this.#startsBlock(partial)
      ? [...this.#render(lines), ...this.#render([partial])]
      : this.#render([...lines, partial]);
  }

  #cutPartial(): void {
    const start = this.#partial.slice(0, MAX_BLOCK_CHARS);
    const breaks = ['. ', '。', ' '].map((mark) => start.lastIndexOf(mark) + mark.length);
    const whole = start.isWellFormed() ? start.length : start.length - 1;
    this.#takePartial(breaks.find((at) => at > start.length / 2) ?? whole);
    this.#closeBlock();
  }

  #takePartial(length: number): void {
    const line = clean(this.#partial.slice(0, length));
    this.#partial = this.#partial.slice(length);
    if (this.#fence) this.#takeCode(this.#fence, line);
    else this.#takeProse(line);
  }

  #takeCode(fence: Fence, line: string): void {
    const [, indent = '', marker = ''] = /^( *)(`+|~+) *$/.exec(line) ?? [];
    if (marker.startsWith(fence.marker) && indent.length < fence.indent + 4) {
      this.#fence = undefined;
      this.#leaveGap();
    } else {
      // Code is left for the terminal to wrap, so that a copied line stays one line.
      this.#emit([codeRow(fence, line, (code) => fence.highlighter.next(code))]);
    }
  }

  #takeProse(line: string): void {
    const [opening, indent = '', marker = '', language = ''] = FENCE.exec(line) ?? [];
    if (opening !== undefined || line.trim() === '') {
      this.#closeBlock();
      this.#leaveGap();
      if (opening === undefined) return;
      // A fence may open on the line of a list item's own mark.
      if (indent.trim() !== '') this.#emit([dim(indent.trimEnd())]);
      this.#fence = { marker, indent: indent.length, highlighter: new Highlighter(language) };
      return;
    }
    if (this.#startsBlock(line)) this.#closeBlock();
    if (this.#block.length === 0) this.#inList = LIST_ITEM.test(line) || (this.#inList && line.startsWith(' '));
    this.#block.push(line);
    this.#blockChars += line.length;
    const head = this.#tableHead();
    if (this.#blockChars > (head.length > 0 ? MAX_TABLE_CHARS : MAX_BLOCK_CHARS)) {
      this.#closeBlock();
      this.#block = head;
    }
  }

  #startsBlock(line: string): boolean {
    return LIST_ITEM.test(line) || HEADING.test(line);
  }

  #tableHead(): string[] {
    const rule = this.#block[1] ?? '';
    return rule.includes('|') && TABLE_RULE.test(rule) ? this.#block.slice(0, 2) : [];
  }

  #closeBlock(): void {
    this.#emit(this.#render(this.#block));
    this.#block = [];
    this.#blockChars = 0;
  }

  #render(lines: string[]): string[] {
    const [first] = lines;
    if (first === undefined) return [];
    // Each item of a list is drawn alone, so its indent is set aside: four spaces would otherwise mean code.
    const indent = this.#inList ? Math.min(first.search(/\S/), this.#width() >> 1) : 0;
    const source = lines.map((line) => outdent(line, this.#inList ? first.search(/\S/) : 0)).join('\n');
    const rows = markdownRows(source, this.#width() - indent);
    // A definition or a comment draws as nothing, and what the model wrote must not vanish.
    return indented(rows.some(Boolean) ? rows : wrap(source, this.#width() - indent), ' '.repeat(indent));
  }

  #leaveGap(): void {
    if (this.#gap === 'none') this.#gap = 'due';
  }

  #emit(rows: string[]): void {
    if (rows.length === 0) return;
    if (this.#gap === 'due') this.#finished.push('');
    this.#gap = 'none';
    this.#finished.push(...rows);
  }
}

/** A line that is still coming, with its open span closed, so that marks do not flash up and then vanish. */
function asIfWhole(line: string): string {
  if (FENCE.test(line)) return '';
  const text = line.replace(BARE_MARKS, '').trimEnd();
  return text.split('`').length % 2 === 0 ? `${text}\`` : text.replace(OPEN_BOLD, '$1**');
}

function outdent(line: string, by: number): string {
  return line.slice(0, by).trimStart() + line.slice(by);
}

function codeRow(fence: Fence, line: string, style: Style): string {
  return `${' '.repeat(fence.indent + 2)}${style(outdent(line, fence.indent))}`.trimEnd();
}

/** A whole document at once. */
export function documentRows(text: string, width: number): string[] {
  const stream = new MarkdownStream(() => width);
  return [...stream.push(text), ...stream.end()];
}
