import { shortPath } from '../../../lib/files/paths.ts';
import type { View, Workspace } from '../../../sdk/index.ts';
import type { Task } from './tasks.ts';

const UNITS: [string, number][] = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
];

function age(since: number): string {
  const elapsed = Math.max(0, Date.now() - since);
  const [unit, size] = UNITS.find(([, length]) => elapsed >= length) ?? ['s', 1000];
  return `${Math.floor(elapsed / size)}${unit}`;
}

function clip(text: string, length: number): string {
  const line = text.replaceAll(/\s+/g, ' ').trim();
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}

/** The tasks, and under them what each one waits for or failed with. */
export function taskViews(tasks: Task[], { home }: Workspace): View[] {
  const rows = tasks.map(({ id, state, startedAt, cwd, title }) => [
    id,
    state,
    age(startedAt),
    shortPath(cwd, { root: home, home }),
    clip(title, 50),
  ]);
  const details = tasks.flatMap(({ id, state, detail }): View[] => {
    if (detail === undefined) return [];
    const waits = `${id} waits for an answer (claw attach ${id}): ${clip(detail, 200)}`;
    return [{ type: 'text', text: state === 'waiting' ? waits : `${id} ${state}: ${clip(detail, 200)}` }];
  });
  return [{ type: 'table', columns: ['Task', 'State', 'Age', 'Folder', 'Prompt'], rows }, ...details];
}
