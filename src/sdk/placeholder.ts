import fs from 'node:fs';

/**
 * While a sandbox runs, an empty folder holds the place of each protected path that does not exist yet.
 * Git does not see empty folders, and this mode, which is sticky, tells one from a folder of the user's.
 */
export const PLACEHOLDER_MODE = 0o1700;

export function isPlaceholder(path: string): boolean {
  try {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    return (
      stats?.isDirectory() === true && (stats.mode & 0o1777) === PLACEHOLDER_MODE && fs.readdirSync(path).length === 0
    );
  } catch {
    return false;
  }
}

const listeners = new Set<(path: string) => void>();

/** Hears of each file that claw is about to write, until the returned function is called. */
export function onMakingWay(listener: (path: string) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Makes way for a file that is about to be created. */
export function clearPlaceholder(path: string): void {
  for (const listener of listeners) listener(path);
  if (isPlaceholder(path)) fs.rmdirSync(path);
}
