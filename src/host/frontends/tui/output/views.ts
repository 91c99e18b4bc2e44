import type { View } from '../../../../sdk/index.ts';
import { accent, blue, bold, cyan, dim, green, red, yellow } from '../style.ts';
import { clean, fit, hang, oneLine, padded, revealed, shortCount, wrap, wrapIndented } from '../text.ts';
import { visibleWidth } from '../toolkit.ts';
import { diffLines, diffRows, diffStat } from './diff.ts';
import { documentRows } from './markdown-stream.ts';

type ViewOf<Type extends View['type']> = Extract<View, { type: Type }>;

const COLUMN_GAP = 2;
/** A table whose last column would be narrower than this becomes a list of records. */
const MIN_LAST_COLUMN = 20;
const METER_WIDTH = 60;
const METER_COLORS = [accent, blue, green, yellow, cyan, red];
/** Neighbouring parts of a meter differ even without colour. */
const METER_FILLS = ['█', '▓'];

/** Views one below the other. `sanitize` makes outside text safe to show. */
export function viewRows(views: View[], width: number, sanitize: (text: string) => string = clean): string[] {
  return views.flatMap((view, index) => {
    const title = 'title' in view && view.title ? wrap(clean(view.title), width).map(bold) : [];
    return [...(index > 0 ? [''] : []), ...title, ...bodyRows(view, width, sanitize)];
  });
}

function bodyRows(view: View, width: number, sanitize: (text: string) => string): string[] {
  switch (view.type) {
    case 'text':
      return wrapIndented(sanitize(view.text).trimEnd(), width);
    case 'markdown':
      return documentRows(sanitize(view.text), width);
    case 'list':
      return view.items.flatMap((item) => hang(dim('- '), sanitize(item), width));
    case 'table':
      return tableRows(view, width, sanitize);
    case 'meter':
      return meterRows(view, width);
    case 'diff': {
      const lines = diffLines(view.patch);
      return [...wrap(`${bold(revealed(view.path))} ${diffStat(lines)}`, width), ...diffRows(lines, width)];
    }
  }
}

function tableRows(table: ViewOf<'table'>, width: number, sanitize: (text: string) => string): string[] {
  const head = table.columns?.map((name) => dim(sanitize(name)));
  const body = table.rows.map((row) => row.map(sanitize));
  const records = head ? [head, ...body] : body;
  const widths: number[] = [];
  for (const record of records) {
    for (const [index, cell] of record.entries()) widths[index] = Math.max(widths[index] ?? 0, visibleWidth(cell));
  }
  const leading = widths.slice(0, -1).map((cells) => cells + COLUMN_GAP);
  const room = width - leading.reduce((sum, cells) => sum + cells, 0);
  if (room < Math.min(MIN_LAST_COLUMN, widths.at(-1) ?? 0)) {
    return body.flatMap(([first = '', ...rest]) => [
      ...wrap(first, width),
      ...rest.flatMap((cell, index) => {
        const label = rest.length > 1 && head?.[index + 1];
        return cell === '' ? [] : hang('  ', label ? `${label} ${cell}` : dim(cell), width);
      }),
    ]);
  }
  return records.flatMap((record) => {
    const start = leading.map((cells, index) => padded(record[index]?.replaceAll('\n', ' ') ?? '', cells)).join('');
    return hang(start, record[leading.length] ?? '', width);
  });
}

function meterRows({ parts, total, unit }: ViewOf<'meter'>, width: number): string[] {
  const cells = Math.min(METER_WIDTH, width);
  const fill = (index: number, count: number): string =>
    (METER_COLORS[index % METER_COLORS.length] ?? dim)((METER_FILLS[index % METER_FILLS.length] ?? '').repeat(count));
  const share = (value: number): number => (total > 0 ? value / total : 0);
  let freeCells = cells;
  const bar = parts.map(({ value }, index) => {
    const count = value > 0 ? Math.min(freeCells, Math.max(1, Math.round(share(value) * cells))) : 0;
    freeCells -= count;
    return fill(index, count);
  });
  const free = Math.max(0, total - parts.reduce((sum, part) => sum + part.value, 0));
  const legend = [
    ...parts.map((part, index) => ({ mark: fill(index, 1), label: oneLine(part.label), value: part.value })),
    { mark: dim('░'), label: 'Free', value: free },
  ];
  const labelWidth = Math.min(width - 17, Math.max(...legend.map(({ label }) => visibleWidth(label))));
  return [
    bar.join('') + dim('░'.repeat(freeCells)),
    ...legend.map(({ mark, label, value }) => {
      const percent = `${(share(value) * 100).toFixed(1)}%`.padStart(7);
      return `${mark} ${padded(fit(label, labelWidth), labelWidth)}${shortCount(value).padStart(8)}${dim(percent)}`;
    }),
    dim(`of ${shortCount(total)} ${oneLine(unit)}`),
  ];
}
