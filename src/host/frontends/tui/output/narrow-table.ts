import { Lexer, type Tokens } from 'marked';
import { visibleWidth } from '../toolkit.ts';

/** Chinese and Japanese have no spaces, and wrap at any character. */
const WORD = /[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+/gu;
const MIN_COLUMN = 2;
/** A rule and a space on each side. */
const COLUMN_FRAME = 3;

/** Markdown in which a table that would fit only by breaking its words is a list, with an item for each row. */
export function withTablesFitted(source: string, width: number): string {
  if (!/-:? *\||\| *:?-/.test(source)) return source;
  const tables = new Lexer().blockTokens(source).filter((token): token is Tokens.Table => token.type === 'table');
  return tables
    .filter((table) => table.rows.length > 0 && leastWidth(table) > width)
    .reduce((text, table) => text.replace(table.raw, () => listOf(table)), source);
}

function leastWidth({ header, rows }: Tokens.Table): number {
  const columnWidth = (index: number): number =>
    [header, ...rows]
      .flatMap((row) => row[index]?.text.replaceAll(/[*`]/g, '').match(WORD) ?? [])
      .reduce((most, word) => Math.max(most, visibleWidth(word)), MIN_COLUMN);
  return header.reduce((sum, _cell, index) => sum + columnWidth(index) + COLUMN_FRAME, 1);
}

function listOf({ header, rows }: Tokens.Table): string {
  const labels = header.map(({ text }) => text && `**${text.replaceAll('**', '')}**: `);
  const fields = (row: Tokens.TableCell[]): string[] =>
    row.flatMap(({ text }, index) => (text === '' ? [] : `${labels[index]}${text}`));
  return rows.map((row) => `- ${fields(row).join('\n  ')}\n`).join('');
}
