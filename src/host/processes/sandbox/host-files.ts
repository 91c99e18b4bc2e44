import fs from 'node:fs';
import path from 'node:path';
import type { Workspace } from '../../../sdk/index.ts';
import { isInside, statOf } from '../../../sdk/paths.ts';
import { PACKAGE_ROOT } from '../../installation.ts';
import type { FileRules } from './mounts.ts';

/** What programs need from /run: the system itself on NixOS, and removable disks. */
const NEEDED_IN_RUN = ['/run/current-system', '/run/opengl-driver', '/run/media'];

/** A read-only mount does not stop a connection to a socket, and one to Docker or an SSH agent is a way out. */
export function hostSockets(): string[] {
  const table = fs.readFileSync('/proc/net/unix', 'utf8');
  const paths = new Set(table.match(/(?<=^(?:\S+ +){7})\/.*$/gm));
  return [...paths].filter((file) => !isInside(file, '/proc') && statOf(file)?.isSocket());
}

/** Screens off /run, and puts `privateTmp` in the place of /tmp, but for the entries there that the work depends on. */
export function screenSharedFolders(
  { root, home, env }: Workspace,
  inUse: readonly string[],
  privateTmp: string | undefined,
): Pick<FileRules, 'screens' | 'needed'> {
  const programs = (env.PATH ?? '').split(':').filter((folder) => path.isAbsolute(folder));
  const needed = [root, home, PACKAGE_ROOT, process.execPath, ...programs, ...NEEDED_IN_RUN, ...inUse]
    .map((file) => path.resolve(file))
    .map((file) => /^\/tmp\/[^/]+/.exec(file)?.[0] ?? file)
    .filter((file) => /^\/(tmp|run)\/./.test(file));
  const screens = [
    ...(statOf('/run') ? [{ path: '/run' }] : []),
    ...(privateTmp ? [{ path: '/tmp', source: privateTmp }] : []),
  ];
  return { screens, needed: [...new Set(needed)] };
}
