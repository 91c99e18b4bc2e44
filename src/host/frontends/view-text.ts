import { plainText } from '../../lib/text/plain-text.ts';
import type { View } from '../../sdk/index.ts';

const BAR_WIDTH = 20;

/** A view as plain text, safe to print on a terminal. */
export function viewText(view: View): string {
  switch (view.type) {
    case 'text':
    case 'markdown':
      return plainText(view.text);
    case 'diff':
      return plainText(/^(diff |--- |Index: )/.test(view.patch) ? view.patch : `${view.path}\n${view.patch}`).trimEnd();
    case 'list':
      return titled(
        view.title,
        view.items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`),
      );
    case 'table':
      return titled(view.title, alignColumns(view.columns ? [view.columns, ...view.rows] : view.rows));
    case 'meter':
      return titled(view.title, meterLines(view));
  }
}

function titled(title: string | undefined, lines: string[]): string {
  return plainText((title === undefined ? lines : [title, ...lines]).join('\n'));
}

function alignColumns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => plainText(cell).replaceAll(/[\t\n]/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

function meterLines({ total, unit, parts }: Extract<View, { type: 'meter' }>): string[] {
  const used = parts.reduce((sum, part) => sum + part.value, 0);
  const rows = [...parts, { label: 'Free', value: Math.max(0, total - used) }].map(({ label, value }) => {
    const share = total > 0 ? value / total : 0;
    const bar = '█'.repeat(Math.min(BAR_WIDTH, Math.ceil(share * BAR_WIDTH))).padEnd(BAR_WIDTH, '░');
    return [label, bar, `${(share * 100).toFixed(1)}%`.padStart(6), `${value.toLocaleString('en-US')} ${unit}`];
  });
  return alignColumns(rows);
}
