import type { View } from '../../../../sdk/index.ts';
import { accent, dim } from '../style.ts';
import { fit, oneLine, padded, shortCount } from '../text.ts';
import { visibleWidth } from '../toolkit.ts';

const METER_WIDTH = 64;
const COUNT_WIDTH = 8;

/** How full the whole is, and then what fills it. The parts are drawn to their own scale, since they may be a sliver. */
export function meterRows({ parts, total, unit }: Extract<View, { type: 'meter' }>, screenWidth: number): string[] {
  const width = Math.max(2, Math.min(METER_WIDTH, screenWidth));
  const used = parts.reduce((sum, part) => sum + part.value, 0);
  const largest = Math.max(...parts.map((part) => part.value));
  const labelWidth = Math.min(width - COUNT_WIDTH - 8, Math.max(...parts.map(({ label }) => visibleWidth(label))));
  const filled = bar(used, total, width);
  const percent = total > 0 ? ((used / total) * 100).toFixed(1) : '0';
  return [
    accent(filled) + dim('░'.repeat(width - filled.length)),
    dim(fit(`${shortCount(used)} of ${shortCount(total)} ${oneLine(unit)} (${percent}%)`, screenWidth)),
    '',
    ...parts.map(({ label, value }) => {
      const start = padded(fit(oneLine(label), labelWidth), labelWidth) + shortCount(value).padStart(COUNT_WIDTH);
      return `${start}  ${accent(bar(value, largest, width - labelWidth - COUNT_WIDTH - 2, '■'))}`;
    }),
  ];
}

function bar(value: number, whole: number, width: number, cell = '█'): string {
  return value > 0 ? cell.repeat(Math.ceil(Math.min(1, value / whole) * width)) : '';
}
