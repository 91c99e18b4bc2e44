import path from 'node:path';
import { isInside, realPath, statOf } from '../../lib/files/paths.ts';
import { PACKAGE_ROOT } from '../../lib/installation.ts';
import { claudeDir, type Workspace } from '../../sdk/index.ts';

export interface TempFolders {
  /** `/tmp` and `$TMPDIR`, which commands and file tools may both write. */
  folders: string[];
  /** The entries there that hold more than temporary files, such as a home folder or a program on the PATH. */
  reserved: string[];
}

/** `$TMPDIR` may itself lie in a reserved entry of `/tmp`. */
export function isTemporary(file: string, { folders, reserved }: TempFolders): boolean {
  const isReservedIn = (folder: string): boolean =>
    reserved.some((entry) => isInside(file, entry) && isInside(entry, folder));
  return folders.some((folder) => isInside(file, folder) && !isReservedIn(folder));
}

export function tempFolders(workspace: Workspace, writable: readonly string[]): TempFolders {
  const { root, home, stateDir, env } = workspace;
  const real = (files: (string | undefined)[]): string[] =>
    files.flatMap((file) => (file && path.isAbsolute(file) ? realPath(file) : []));
  const inUse = real([root, home, stateDir, claudeDir(workspace), PACKAGE_ROOT, process.execPath]);
  inUse.push(...real((env.PATH ?? '').split(':')));
  const folders = [...new Set(real(['/tmp', env.TMPDIR]))].filter(
    (folder) => statOf(folder)?.isDirectory() && folder !== '/' && folder !== home,
  );
  const reserved = folders.flatMap((folder) =>
    inUse
      .filter((file) => file !== folder && isInside(file, folder))
      .map((file) => path.join(folder, path.relative(folder, file).replace(/\/.*/s, ''))),
  );
  const isOpen = (entry: string): boolean => folders.includes(entry) || writable.some((top) => isInside(entry, top));
  return { folders, reserved: [...new Set(reserved)].filter((entry) => !isOpen(entry)) };
}
