import path from 'node:path';
import { shortDuration } from '../../../../lib/text/durations.ts';
import type { TurnEnd } from '../../../../sdk/index.ts';
import { dim } from '../style.ts';
import { dollars, fit, plural } from '../text.ts';
import { visibleWidth } from '../toolkit.ts';
import { someWithin } from './gathered-calls.ts';

/** What a turn of the model's took, cost and changed. */
export function turnSummaryRow(
  { durationMs, costUsd, changedFiles = [] }: TurnEnd,
  cwd: string,
  width: number,
): string {
  const time = durationMs < 10_000 ? `${(durationMs / 1000).toFixed(1)}s` : shortDuration(durationMs);
  const facts = [time, ...(costUsd === null ? [] : [dollars(costUsd)])];
  if (changedFiles.length === 0) return dim(fit(`◆ ${facts.join(' · ')}`, width));
  const start = dim(`◆ ${facts.join(' · ')} · ${plural(changedFiles.length, 'file')} changed: `);
  const names = fewestFirst(changedFiles.map((file) => path.relative(cwd, file)));
  return fit(start + someWithin(names, names.length, width - visibleWidth(start)), width);
}

/** A folder full of generated files must not crowd the few others out of the row. */
function fewestFirst(names: string[]): string[] {
  const byTop = Map.groupBy(names, (name) => name.split(path.sep, 1)[0]);
  return [...byTop.values()].sort((one, other) => one.length - other.length).flat();
}
