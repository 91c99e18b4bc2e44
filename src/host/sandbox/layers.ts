// The layers of the overlays on the person's caches, which keep what a project's commands have downloaded.
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { shellQuote } from '../../lib/bash/quote.ts';
import { attempt, codeOf } from '../../lib/errors.ts';
import { namesIn } from '../../lib/files/disk.ts';
import { isAbandoned, OWNER } from '../../lib/files/owner.ts';
import type { CleanupProcess } from '../processes/cleanup-process.ts';
import { removalScript, type OwnedFolder } from '../processes/run-folder.ts';

/** Each is a folder with one subfolder for each cache. */
export interface Layers {
  /** Takes the sandbox's changes. Without it, the caches are read-only. */
  own?: string;
  /** The project's main layer, which this sandbox only reads. */
  below?: string;
  /** For mount points. They show whole caches, denied files too, so this is a folder that no sandbox sees. */
  merged: string;
}

export function subfolderFor(cache: string): string {
  return `${path.basename(cache).replaceAll(/\W/g, '')}-${crc32(cache).toString(16)}`;
}

export function hasChanges(layer: string, cache: string): boolean {
  return namesIn(path.join(layer, subfolderFor(cache))).length > 0;
}

/** The oldest, which a sandbox gets unless it starts while another runs. */
export function mainLayer(home: string): string | undefined {
  return layersIn(home).find((layer) => !isLeftTaken(layer));
}

/** Two sandboxes cannot write to one layer, so each takes the oldest free one, and gives it back at its end. */
export function takeLayer(home: string, cleanup: CleanupProcess): OwnedFolder {
  // A power cut may have left files half written. A cleanup process that has only just lost its claw will free its layer.
  for (const left of layersIn(home).filter(isLeftTaken))
    cleanup.atEnd(
      `[ "$(readlink ${shellQuote(markOf(left))})" = ${shellQuote(ownerOf(left))} ] && { ${removalScript(left)}; }`,
    );
  let layer = layersIn(home).find(tryToTake);
  while (layer === undefined) {
    const made = fs.mkdtempSync(path.join(home, `layers-${Date.now()}-`));
    if (tryToTake(made)) layer = made;
  }
  return {
    path: layer,
    remove: cleanup.defer(`${removalScript(`${layer}/work`)}\nrm -f ${shellQuote(markOf(layer))}`),
  };
}

function layersIn(home: string): string[] {
  return namesIn(home)
    .filter((name) => name.startsWith('layers-'))
    .toSorted()
    .map((name) => path.join(home, name));
}

/** A link, since that is made with its content in one step, and only if it is not there. */
function markOf(layer: string): string {
  return path.join(layer, 'owner');
}

function tryToTake(layer: string): boolean {
  try {
    fs.symlinkSync(OWNER, markOf(layer));
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST' || codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}

function ownerOf(layer: string): string {
  return attempt(() => fs.readlinkSync(markOf(layer))) ?? '';
}

function isLeftTaken(layer: string): boolean {
  return isAbandoned(ownerOf(layer));
}
