import path from 'node:path';
import { isInside } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';
import type { CleanupProcess } from '../processes/cleanup-process.ts';
import type { Environment } from '../processes/environment.ts';
import { ownFolder, type OwnedFolder } from '../processes/run-folder.ts';
import { cacheHome, openCacheHome, planCaches, unreplacedCaches } from './caches.ts';
import { hasChanges, mainLayer, takeLayer } from './layers.ts';
import type { OverlayMethod } from './overlays.ts';
import type { SandboxRequest } from './platform.ts';

/** Where a sandbox keeps its temporary files and caches. */
export interface Scratch extends Pick<SandboxRequest, 'overlays'> {
  writable: string[];
  env: Environment;
  /** To be removed when the sandbox has ended. */
  owned?: Pick<OwnedFolder, 'remove'>;
}

function allIn(temp: string, workspace: Workspace): Environment {
  return { TMPDIR: temp, ...planCaches(workspace, [], path.join(temp, '.cache'), false).env };
}

export const NO_SCRATCH: Scratch = { writable: [], env: {} };

export function privateScratch(workspace: Workspace, cleanup: CleanupProcess): Scratch {
  const owned = ownFolder(workspace, cleanup);
  return { writable: [owned.path], env: allIn(owned.path, workspace), owned };
}

export function commandScratch(
  { writable, shared = [] }: Boundary,
  workspace: Workspace,
  cleanup: CleanupProcess,
  method: OverlayMethod | undefined,
): Scratch {
  if (writable.length === 0) return readOnlyScratch(workspace, cleanup, method);
  const privateFolder = openCacheHome(workspace, cleanup);
  // A home folder that lies in /tmp is not writable.
  const open = [...writable, ...shared.filter((folder) => !isInside(workspace.home, folder))];
  const { overlays: folders, env } = planCaches(workspace, open, privateFolder, method !== undefined);
  const scratch = { writable: [privateFolder], env: { TMPDIR: workspace.env.TMPDIR || '/tmp', ...env } };
  if (!method || folders.length === 0) return scratch;
  const [own, merged] = [takeLayer(cacheHome(workspace), cleanup), ownFolder(workspace, cleanup)];
  const main = mainLayer(cacheHome(workspace));
  const layers = { own: own.path, below: main === own.path ? undefined : main, merged: merged.path };
  const owned = { remove: () => own.remove().then(merged.remove) };
  return { ...scratch, overlays: { folders, method, layers }, owned };
}

function readOnlyScratch(workspace: Workspace, cleanup: CleanupProcess, method: OverlayMethod | undefined): Scratch {
  // Even a test run or a long `sort` needs temp files. Where nothing on disk can be written, they stay in memory.
  const scratch = { writable: [], env: process.platform === 'linux' ? allIn('/dev/shm', workspace) : {} };
  const below = mainLayer(cacheHome(workspace));
  if (!method || below === undefined) return scratch;
  // A review cannot build without the dependency that the reviewed work has added.
  const folders = unreplacedCaches(workspace).filter((folder) => hasChanges(below, folder));
  if (folders.length === 0) return scratch;
  const owned = ownFolder(workspace, cleanup);
  return { ...scratch, overlays: { folders, method, layers: { below, merged: owned.path } }, owned };
}
