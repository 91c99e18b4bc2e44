import path from 'node:path';
import type { Workspace } from '../../../sdk/index.ts';

/** Whom a plugin is installed for. */
export type Scope = 'user' | 'project';

/** Text that is safe as a file's name. */
export function slug(text: string): string {
  return text.replaceAll(/[^\w-]+/g, '_').slice(-80);
}

export function logFileOf({ stateDir }: Workspace, plugin: string): string {
  return path.join(stateDir, 'logs/plugins', `${slug(plugin)}.log`);
}

/** Holds a folder for each installed package and set of versions. Projects that pin the same one share it. */
export function storeDir({ stateDir }: Workspace): string {
  return `${stateDir}/plugins`;
}
