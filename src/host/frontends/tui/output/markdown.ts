import { Markdown, type MarkdownTheme } from '@earendil-works/pi-tui/dist/components/markdown.js';
import { accent, bold, cyan, dim, italic, strikethrough, underline, unstyled } from '../style.ts';
import { wrap } from '../text.ts';

/** Marks the rows that the library puts around indented or quoted code, which fenced code here does without. */
const CODE_BORDER = '\0';
const THEME: MarkdownTheme = {
  heading: accent,
  link: unstyled,
  linkUrl: dim,
  code: cyan,
  codeBlock: unstyled,
  codeBlockBorder: () => CODE_BORDER,
  quote: unstyled,
  quoteBorder: dim,
  hr: dim,
  listBullet: dim,
  bold,
  italic,
  strikethrough,
  underline,
  // A link's target is written out, so that its text cannot disguise it.
  resolveLink: () => undefined,
};
const OPTIONS = { preserveOrderedListMarkers: true, renderLatex: false };

/** The library takes a last `$NAME` for the start of a formula, and would leave the rest of the paragraph as it is. */
const SHELL_VARIABLE = /(?<![^\s(])\$(?=[a-z_{(][^$]*$)/i;
/** Stands in for that dollar. Unicode has no character here. */
const DOLLAR_SIGN = '\u243f';

/** A paragraph with no mark in it, as most are for a while. It needs no parser. */
const PLAIN_PARAGRAPH = /^\p{L}[^*_`~[<&\\\n]*$/u;

/** One block of Markdown, whose source is already free of escapes. */
export function markdownRows(source: string, width: number): string[] {
  if (PLAIN_PARAGRAPH.test(source)) return wrap(source.trimEnd(), width);
  // The library would leave the hashes before a deeper heading.
  const prepared = source.replace(/^#{3,6} /, '## ').replace(SHELL_VARIABLE, DOLLAR_SIGN);
  try {
    const rows = new Markdown(prepared, 0, 0, THEME, undefined, OPTIONS).render(Math.max(2, width));
    return rows
      .filter((row) => !row.includes(CODE_BORDER))
      .map((row) => (source.includes('|') ? row.replaceAll(/[─│┌┬┐├┼┤└┴┘]+/g, dim) : row))
      .map((row) => row.replace(DOLLAR_SIGN, '$').trimEnd());
  } catch {
    // Thousands of nested quotes overflow the parser's stack.
    return wrap(source, width);
  }
}
