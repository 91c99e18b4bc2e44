import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../lib/bash/quote.ts';
import { namesIn } from '../../lib/files/disk.ts';
import { isRunning } from '../../lib/files/owner.ts';
import { randomId } from '../../lib/random-id.ts';
import type { Workspace } from '../../sdk/index.ts';
import type { CleanupProcess } from './cleanup-process.ts';

export interface OwnedFolder {
  path: string;
  remove(): Promise<void>;
}

/** Where claw keeps the pipes and sockets of what it runs. A sandbox sees only its own part of it. */
export function runRoot(workspace: Workspace): string {
  return path.join(workspace.stateDir, 'run');
}

/** A new name in the run folder. It holds claw's pid, so that a later claw can tell when it is abandoned. */
export function runPath(workspace: Workspace): string {
  fs.mkdirSync(runRoot(workspace), { recursive: true, mode: 0o700 });
  return path.join(runRoot(workspace), `claw-${process.pid}-${randomId()}`);
}

/** Package managers and overlays leave folders that are read-only. */
export function removalScript(...folders: string[]): string {
  const quoted = shellQuote(...folders);
  return `rm -rf ${quoted} || { chmod -R u+rwx ${quoted}; rm -rf ${quoted}; }`;
}

/** A private folder that goes when claw does. */
export function ownFolder(workspace: Workspace, cleanup: CleanupProcess): OwnedFolder {
  const folder = runPath(workspace);
  fs.mkdirSync(folder, 0o700);
  removeAbandoned(runRoot(workspace), cleanup);
  return { path: folder, remove: cleanup.defer(removalScript(folder)) };
}

/** Removes what is left of claws that went down together with their keepers, as in a power cut. */
function removeAbandoned(parent: string, cleanup: CleanupProcess): void {
  const abandoned = namesIn(parent).filter((name) => {
    const pid = /^claw-(\d+)-/.exec(name)?.[1];
    return pid && !isRunning(Number(pid));
  });
  // A cleanup process that has only just lost its claw may still need its files.
  if (abandoned.length > 0) cleanup.atEnd(removalScript(...abandoned.map((name) => path.join(parent, name))));
}
