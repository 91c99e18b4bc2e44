import { expect, it } from 'vitest';
import { FigureTable } from '../../bench/harness/table.ts';

it("prints medians, and the best peer's figure over claw's", () => {
  const table = new FigureTable(['claw', 'a', 'b', 'c'], { hasLead: true });
  for (const ms of [90, 2.5, 1]) table.add('Work', 'claw', { ms });
  table.add('Work', 'a', { ms: 1234.5, MB: 7 });
  table.add('Work', 'b', { ms: 5 });
  expect(String(table).split('\n').slice(2)).toEqual([
    '| Work | ms | 2.5 | 1,235 | 5 |  | 2.00 |',
    '|  | MB |  | 7 |  |  |  |',
  ]);
});

it('keeps the figures in brackets apart', () => {
  const table = new FigureTable(['ACP']);
  table.add('Work', 'ACP', { ms: 0.5 }, true);
  table.add('Work', 'ACP', { ms: 4 });
  expect(String(table)).toContain('| Work | ms | 4 (0.50) |');
});

it('refuses a figure that was not measured', () => {
  expect(() => new FigureTable(['claw']).add('Work', 'claw', { ms: Number.NaN })).toThrow('"ms" was not measured');
});
