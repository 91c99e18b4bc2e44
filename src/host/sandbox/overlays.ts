import fs from 'node:fs';
import { shellQuote } from '../../lib/bash/quote.ts';
import { SYSTEM_PATH } from '../processes/programs.ts';
import { hasChanges, subfolderFor, type Layers } from './layers.ts';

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

interface Overlay {
  /** From the top down. */
  lower: string[];
  /** The upper and the work folder, or none for a read-only overlay. */
  writable: string[];
  /** Where the outer sandbox mounts it. */
  merged: string;
}

/** Views of some folders, with the changes that `layers` hold. */
export function prepareOverlays(
  folders: readonly string[],
  layers: Layers,
  method: OverlayMethod,
  bwrap: string,
): Overlays {
  if (method === 'native')
    return { argsFor: (folder) => [...nativeArgs(makeOverlay(folder, layers)), folder], wrap: (args) => args };
  const mounts = folders.map((folder) => mountCommand(makeOverlay(folder, layers)));
  const script = [...mounts, 'exec "$@"'].join(' && ');
  const outer = '--unshare-user --uid 0 --gid 0 --cap-add ALL --die-with-parent --dev-bind / / --'.split(' ');
  const ids = ['--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];
  return {
    argsFor: (folder) => ['--bind', mergedOf(folder, layers), folder],
    wrap: (args) => [...outer, '/bin/sh', '-c', script, 'sh', bwrap, ...ids, ...args],
  };
}

function mergedOf(folder: string, { merged }: Layers): string {
  return `${merged}/${subfolderFor(folder)}`;
}

function makeOverlay(folder: string, layers: Layers): Overlay {
  const { own, below } = layers;
  const name = subfolderFor(folder);
  const lower = below !== undefined && hasChanges(below, folder) ? [`${below}/${name}`, folder] : [folder];
  const writable = own === undefined ? [] : [`${own}/${name}`, `${own}/work/${name}`];
  const merged = mergedOf(folder, layers);
  for (const part of [...writable, merged]) fs.mkdirSync(part, { recursive: true });
  return { lower, writable, merged };
}

function nativeArgs({ lower, writable }: Overlay): string[] {
  const sources = lower.toReversed().flatMap((folder) => ['--overlay-src', folder]);
  return [...sources, writable.length > 0 ? '--overlay' : '--ro-overlay', ...writable];
}

function mountCommand({ lower, writable, merged }: Overlay): string {
  // Descriptors stand for the paths, in which a comma or a colon would end the option.
  const files = [...lower, ...writable];
  const opened = files.map((file, at) => `${at + 3}<${shellQuote(file)}`).join(' ');
  const named = (file: string): string => `/proc/self/fd/${files.indexOf(file) + 3}`;
  const options = [
    `userxattr,lowerdir=${lower.map(named).join(':')}`,
    ...writable.map((file, at) => `${at === 0 ? 'upperdir' : 'workdir'}=${named(file)}`),
  ];
  return `PATH=${SYSTEM_PATH} mount -n -t overlay -o ${options.join(',')} overlay ${shellQuote(merged)} ${opened}`;
}
