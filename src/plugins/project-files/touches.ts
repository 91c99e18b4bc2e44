import path from 'node:path';
import { isInside, resolvePath } from '../../lib/files/paths.ts';
import type { HookedCall, Workspace } from '../../sdk/index.ts';
import { foldersDownTo } from './places.ts';

/** The paths in the project that a call reads or writes. */
export function touchedBy({ access, input }: HookedCall, workspace: Workspace): string[] {
  return [...(access.reads ?? []), ...(access.writes ?? [])]
    .flatMap((field) => input[field])
    .filter((value) => typeof value === 'string')
    .map((name) => resolvePath(name, workspace))
    .filter((file) => isInside(file, workspace.root));
}

/** The folders that hold a path, less those that the start has read and those of dependencies. */
export function subfoldersTo(touched: string, { cwd }: Workspace): string[] {
  const folders = foldersDownTo(path.dirname(touched)).filter((folder) => !isInside(cwd, folder));
  const dependencies = folders.findIndex((folder) => path.basename(folder) === 'node_modules');
  return dependencies === -1 ? folders : folders.slice(0, dependencies);
}
