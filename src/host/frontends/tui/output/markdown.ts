import { Markdown, type MarkdownTheme } from '@earendil-works/pi-tui/dist/components/markdown.js';
import { accent, bold, cyan, dim, italic, strikethrough, underline, unstyled } from '../style.ts';
import { wrap } from '../text.ts';

const THEME: MarkdownTheme = {
  heading: accent,
  link: unstyled,
  linkUrl: dim,
  code: cyan,
  codeBlock: unstyled,
  codeBlockBorder: dim,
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

/** One block of Markdown, whose source is already free of escapes. */
export function markdownRows(source: string, width: number): string[] {
  try {
    // The library would leave the hashes before a deeper heading.
    const rows = new Markdown(source.replace(/^#{3,6} /, '## '), 0, 0, THEME, undefined, OPTIONS).render(
      Math.max(2, width),
    );
    return rows.map((row) => (source.includes('|') ? row.replaceAll(/[─│┌┬┐├┼┤└┴┘]+/g, dim) : row).trimEnd());
  } catch {
    // Thousands of nested quotes overflow the parser's stack.
    return wrap(source, width);
  }
}
