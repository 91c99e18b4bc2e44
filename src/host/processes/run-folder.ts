import fs from 'node:fs';
import path from 'node:path';
import { isRunning } from '../../sdk/files/owner.ts';
import type { Workspace } from '../../sdk/index.ts';
import { statOf } from '../../sdk/paths.ts';
import { shellQuote } from '../../sdk/shell-quote.ts';
import type { Keeper } from './keeper.ts';

export interface OwnedFolder {
  path: string;
  remove(): Promise<void>;
}

/** Where claw keeps the pipes and sockets of what it runs. A sandbox sees only its own part of it. */
export function runRoot(workspace: Workspace): string {
  return path.join(workspace.stateDir, 'run');
}

/** A private folder in `parent` that goes when claw does. Its name holds claw's pid. */
export function ownFolder(parent: string, keeper: Keeper): OwnedFolder {
  fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(parent, `claw-${process.pid}-`)));
  const quoted = shellQuote(folder);
  // Some package managers leave read-only folders.
  return { path: folder, remove: keeper.defer(`rm -rf ${quoted} || { chmod -R u+rwx ${quoted}; rm -rf ${quoted}; }`) };
}

/** Removes the folders of claws that went down together with their keepers, as in a power cut. */
export function removeAbandonedFolders(parent: string): void {
  for (const name of statOf(parent) ? fs.readdirSync(parent) : []) {
    const pid = /^claw-(\d+)-/.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) fs.rmSync(path.join(parent, name), { recursive: true, force: true });
  }
}
