import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { shellQuote } from '../../lib/bash/quote.ts';
import { SYSTEM_PATH } from '../processes/programs.ts';

/** bubblewrap mounts overlays from 0.11 on. An older one can run inside another, in which `mount` has done it. */
export type OverlayMethod = 'native' | 'nested';

/** What to try after a sandbox with overlays has failed to start. */
export function methodAfter(method: OverlayMethod, problem: string): OverlayMethod | undefined {
  if (method === 'nested') return undefined;
  return /overlay/i.test(problem) ? 'nested' : method;
}

export interface Overlays {
  /** bwrap's arguments for one of the folders. */
  argsFor(folder: string): string[];
  /** Completes the arguments of `bwrap`. */
  wrap(args: string[]): string[];
}

/** Copy-on-write views of some folders, whose changes go to `layers`. */
export function prepareOverlays(
  folders: readonly string[],
  layers: string,
  method: OverlayMethod,
  bwrap: string,
): Overlays {
  const partsOf = (folder: string): { upper: string; work: string; merged: string } => {
    const name = `${path.basename(folder).replaceAll(/\W/g, '')}-${crc32(folder).toString(16)}`;
    return { upper: `${layers}/${name}`, work: `${layers}/work/${name}`, merged: `${layers}/work/${name}-merged` };
  };
  for (const part of folders.flatMap((folder) => Object.values(partsOf(folder))))
    fs.mkdirSync(part, { recursive: true });
  if (method === 'native') {
    return {
      argsFor: (folder) => ['--overlay-src', folder, '--overlay', partsOf(folder).upper, partsOf(folder).work, folder],
      wrap: (args) => args,
    };
  }
  // Descriptors stand for the paths, in which a comma or a colon would end the option.
  const options = 'userxattr,lowerdir=/proc/self/fd/3,upperdir=/proc/self/fd/4,workdir=/proc/self/fd/5';
  const mounts = folders.map((folder) => {
    const { upper, work, merged } = partsOf(folder);
    const files = [folder, upper, work].map((file, at) => `${at + 3}<${shellQuote(file)}`).join(' ');
    return `PATH=${SYSTEM_PATH} mount -n -t overlay -o ${options} overlay ${shellQuote(merged)} ${files}`;
  });
  const outer = '--unshare-user --uid 0 --gid 0 --cap-add ALL --die-with-parent --dev-bind / / --'.split(' ');
  const ids = ['--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];
  return {
    argsFor: (folder) => ['--bind', partsOf(folder).merged, folder],
    wrap: (args) => [...outer, '/bin/sh', '-c', [...mounts, 'exec "$@"'].join(' && '), 'sh', bwrap, ...ids, ...args],
  };
}
