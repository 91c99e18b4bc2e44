import { isInside, realPath } from '../../../lib/files/paths.ts';

/** Where a session's commands can write. Of the folders around a path, the nearest decides. */
export interface WriteAccess {
  writable: string[];
  unwritable: string[];
}

/** Whether a command could change a file, or a link on the way to it. */
export function canWrite({ writable, unwritable }: WriteAccess, file: string): boolean {
  return [file, realPath(file)].some((name) => {
    const nearest = (folders: string[]): number =>
      Math.max(0, ...folders.filter((folder) => isInside(name, folder)).map(({ length }) => length));
    return nearest(writable) > 0 && nearest(writable) >= nearest(unwritable);
  });
}

/** What has been writable at either time. */
export function joinAccess(earlier: WriteAccess, later: WriteAccess): WriteAccess {
  const unwritable = earlier.writable.length === 0 ? later.unwritable : earlier.unwritable;
  return { writable: [...new Set([...earlier.writable, ...later.writable])], unwritable };
}
