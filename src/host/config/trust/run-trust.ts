import fs from 'node:fs';
import path from 'node:path';
import { isInside, realPath } from '../../../lib/files/paths.ts';
import type { RunTrust } from './trust.ts';

/** The trust of `--trust`, which covers the content as it was at the start. `isStarting` holds for the first reading. */
export function trustForRun(root: string, isStarting: () => boolean): RunTrust {
  const startedAt = Date.now();

  /** No program can set a file's ctime. A link on the way to it counts too. */
  function isAsAtStart(file: string): boolean {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stats !== undefined && !stats.isDirectory() && Math.floor(stats.ctimeMs) > startedAt) return false;
    const folder = path.dirname(file);
    return folder === root || !isInside(folder, root) || isAsAtStart(folder);
  }

  return {
    // Plugins bring their claims later, a subfolder's skills only when a tool gets there.
    admits: ({ kind, source, files }) =>
      isStarting() || (kind === 'claim' && [source, ...files].flatMap((f) => [f, realPath(f)]).every(isAsAtStart)),
    versions: new Set(),
    loaded: new Map(),
  };
}
