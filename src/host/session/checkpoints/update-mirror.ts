import path from 'node:path';
import { attribute, type Commands } from './attribute.ts';
import type { Entry, Mirror } from './mirror.ts';
import type { Breathe } from './pacing.ts';
import { Scan } from './scan.ts';

interface Update {
  /** The commands that ran since the last update. What they changed goes into their step. */
  commands?: Commands;
  /** Looks at these entries alone. */
  only?: Entry[];
}

export async function updateMirror(mirror: Mirror, breathe: Breathe, { commands, only }: Update): Promise<void> {
  const isFirst = mirror.entries.get('.')?.kind === 'absent';
  const scan = new Scan(mirror);
  for (const entry of only ?? mirror.entries.values()) {
    scan.examine(entry);
    const rest = breathe();
    if (!rest) continue;
    // With nothing to attribute, progress is saved as it is made, in case the session ends first.
    if (!commands) mirror.saveEntries(scan.updated.splice(0));
    await rest;
  }
  if (commands) await attribute(mirror, scan.differences, commands, breathe);
  mirror.saveEntries(scan.updated);
  mirror.isOutdated ||= !isFirst && scan.differences.some(({ after }) => path.basename(after.name) === '.gitignore');
}
