// Brings into the mirror what is worth a copy although its folder is left out.
import path from 'node:path';
import { coveredBy } from '../../../lib/files/path-globs.ts';
import { isInside } from '../../../lib/files/paths.ts';
import { foldersAbove, lstatOf } from '../lstat.ts';
import { isCapturedFolder, type Mirror } from './mirror.ts';
import { NO_ROOM, REBUILDABLE, type CaptureRules } from './rules.ts';

/** Pins the tracked files that a scan did not reach, and returns them. */
export function pinTracked(mirror: Mirror, rules: CaptureRules): string[] {
  if (!mirror.skipped.values().some(({ kind }) => kind === 'folder')) return [];
  const isLeftOut = (file: string): boolean => !mirror.entries.has(file) && leftOutAbove(mirror, file) !== undefined;
  const files = rules.tracked.values().filter(isLeftOut).toArray();
  for (const file of files) mirror.pins.set(file, 'tracked');
  return files;
}

/** Pins those of the paths that a command names which a scan would not copy, and returns them. */
export function pinNamed(mirror: Mirror, paths: string[]): string[] {
  const { workspace, entries, pins } = mirror;
  const { writable, hiddenPaths } = mirror.boundary();
  const needsPin = (file: string): boolean => {
    if (entries.has(file)) return entries.get(file)?.skipped === NO_ROOM;
    if (isCapturedFolder(entries.get(path.dirname(file))) || mirror.git.of(file)) return false;
    const reason = leftOutAbove(mirror, file);
    if (reason === undefined && isInside(file, workspace.root)) return false;
    const stats = lstatOf(file);
    if (reason === REBUILDABLE && !(typeof stats === 'object' && stats.isFile())) return false;
    const isWritable = writable.some((folder) => isInside(file, folder)) && !isInside(workspace.root, file);
    return isWritable && !isInside(file, workspace.stateDir) && !coveredBy(hiddenPaths)(file);
  };
  const files = paths.filter(needsPin);
  for (const file of files) {
    mirror.forget(file);
    pins.set(file, 'named');
  }
  return files;
}

export function unpinNamed(mirror: Mirror): void {
  for (const [file, pin] of mirror.pins) {
    if (pin !== 'named') continue;
    mirror.pins.delete(file);
    if (!isCapturedFolder(mirror.entries.get(path.dirname(file)))) mirror.forget(file);
  }
}

/** Why the folder that holds a path is left out, if it is. */
export function leftOutAbove({ skipped }: Mirror, file: string): string | undefined {
  return skipped.get(foldersAbove(file).findLast((folder) => skipped.has(folder)) ?? '')?.skipped;
}
