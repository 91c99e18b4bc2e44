import fs from 'node:fs';
import path from 'node:path';
import { realPath, statOf } from '../../../sdk/paths.ts';
import { isPlaceholder } from '../../../sdk/placeholder.ts';
import { isAbsent, isFolderWith } from './folders.ts';

const { W_OK, X_OK } = fs.constants;

/** bubblewrap slows down with the square of their number. */
const MAX_MOUNTS = 1500;

/** A `screened` folder looks empty, but for what is mounted in it. A `hidden` one refuses to be read. */
export type Access = 'writable' | 'read-only' | 'hidden' | 'placeholder' | 'screened';

export interface Mount {
  path: string;
  access: Access;
  /** What shows at `path`, if not the host's own. */
  source?: string;
}

/** What is wanted of the file system. The rule for the deepest path wins. */
export interface FileRules {
  writable: string[];
  protectedPaths: string[];
  hidden: string[];
  /** Hidden too, but found afresh for each command, so that their folders may be renamed. */
  masked: string[];
  readable: string[];
  /** Shared folders where sockets come and go, each with the private folder that takes its place, if any. */
  screens: { path: string; source?: string }[];
  /** Stays readable behind a screen, but not in a hidden folder. */
  needed: string[];
}

/** For one path, a later kind overrules an earlier one. */
const KINDS = ['needed', 'readable', 'writable', 'protectedPaths', 'hidden', 'masked'] as const;
type Kind = (typeof KINDS)[number];

function entryAt(file: string): fs.Stats | undefined {
  return isPlaceholder(file) ? undefined : statOf(file);
}

/** What to mount so that a path cannot be written: itself, or else its first missing part, or what blocks that. */
function anchorOf(file: string): string {
  const parent = path.dirname(file);
  if (entryAt(file)) return file;
  if (!entryAt(parent)) return anchorOf(parent);
  return isFolderWith(W_OK | X_OK, parent) ? file : parent;
}

function wishFor(kind: Kind, file: string): { kind: Kind; file: string } | undefined {
  if (kind === 'protectedPaths') return { kind, file: anchorOf(realPath(file)) };
  // What is needed may be a link behind a screen, so it is mounted under the name that it is known by.
  if (statOf(file)) return { kind, file: kind === 'needed' ? file : realPath(file) };
  if ((kind !== 'hidden' && kind !== 'masked') || isAbsent(file)) return undefined;
  // A command may have locked the folder to make the file seem absent. Then it stays locked.
  const anchor = anchorOf(file);
  return entryAt(anchor)?.isDirectory() && !isFolderWith(X_OK, anchor)
    ? { kind: 'protectedPaths', file: anchor }
    : undefined;
}

/** The mounts that enforce the rules on the file system as it is now, parents first. */
export function planMounts(rules: FileRules): Mount[] {
  const screens = new Set(rules.screens.map((screen) => screen.path));
  const mounts = new Map<string, Mount>(
    rules.screens.map((screen) => [screen.path, { ...screen, access: screen.source ? 'writable' : 'screened' }]),
  );
  const mountOver = (file: string): Mount =>
    mounts.get(file) ?? (file === '/' ? { path: '/', access: 'read-only' } : mountOver(path.dirname(file)));
  const mount = (file: string, access: Access): void => void mounts.set(file, { path: file, access });

  /** A mount point cannot be renamed, so nothing can be moved aside and replaced. */
  function pinParents(file: string): void {
    const parent = path.dirname(file);
    if (mounts.has(file) || mounts.has(parent)) return;
    pinParents(parent);
    mount(parent, 'writable');
  }

  const wishes = KINDS.flatMap((kind) => rules[kind].flatMap((file) => wishFor(kind, file) ?? []));
  for (const { kind, file } of wishes.toSorted((a, b) => a.file.length - b.file.length)) {
    const below = mountOver(file);
    const access = screens.has(below.path) ? 'screened' : below.access;
    if (kind === 'writable') mount(file, 'writable');
    else if (kind === 'needed' || kind === 'readable') {
      if (access === 'screened' || (access === 'hidden' && kind === 'readable')) mount(file, 'read-only');
    } else if (access === 'writable' || (access === 'read-only' && kind !== 'protectedPaths')) {
      if (access === 'writable' && kind !== 'masked') pinParents(file);
      if (kind !== 'protectedPaths') mount(file, 'hidden');
      else mount(file, entryAt(file) ? 'read-only' : 'placeholder');
    }
  }
  if (mounts.size > MAX_MOUNTS) {
    throw new Error(
      `The sandbox would have to guard ${mounts.size} paths, and its limit is ${MAX_MOUNTS}. Deny their folders rather than each file.`,
    );
  }
  return [...mounts.values()].toSorted((a, b) => a.path.length - b.path.length);
}

/** Changes when a mounted path is replaced on the host, as by an editor's save, which takes its mount away. */
function identify({ path: file, access }: Mount): string | undefined {
  const stats = statOf(file);
  // A hidden path that has vanished needs no mount.
  return stats || access !== 'hidden' ? `${access} ${stats?.ino} ${stats?.birthtimeMs} ${file}` : undefined;
}

/** Remembers mounts as they are now. The returned function says whether they still do all that a plan asks, and no more. */
export function rememberMounts(mounts: readonly Mount[]): (plan: readonly Mount[]) => boolean {
  const remembered = new Set(mounts.map(identify));
  return (plan) => {
    const planned = new Set(plan.map((mount) => mount.path));
    const isMounted = (identity: string | undefined): boolean => identity === undefined || remembered.has(identity);
    return plan.map(identify).every(isMounted) && mounts.every((mount) => planned.has(mount.path) || !identify(mount));
  };
}
