const row = (cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll(/\s+/g, ' ')).join(' | ')} |`;

/** The columns from `firstNumeric` on are aligned to the right. */
export function table(columns: string[], rows: string[][], firstNumeric = Infinity): string {
  return [columns, columns.map((_, index) => (index < firstNumeric ? '---' : '--:')), ...rows].map(row).join('\n');
}
