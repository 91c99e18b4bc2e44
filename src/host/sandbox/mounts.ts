import fs from 'node:fs';
import path from 'node:path';
import { isAbsent, isFolderWith } from '../../lib/files/disk.ts';
import { realPath, statOf } from '../../lib/files/paths.ts';

/** bubblewrap slows down with the square of their number. */
const MAX_MOUNTS = 1500;

/**
 * A `private` folder looks empty, but for what is mounted in it. A `hidden` one refuses to be read. An `immovable` one
 * has no mount that a command can see: it is an ordinary folder, except that it cannot be renamed.
 */
export type MountAccess = 'writable' | 'overlay' | 'read-only' | 'hidden' | 'private' | 'immovable';

export interface Mount {
  path: string;
  access: MountAccess;
  /** What shows at `path`, if not the host's own. */
  source?: string;
}

/** For one path, a later kind overrules an earlier one. */
const KINDS = ['needed', 'readable', 'overlays', 'writable', 'protectedPaths', 'hidden', 'masked'] as const;
type RuleKind = (typeof KINDS)[number];

/**
 * What is wanted of the file system. The rule for the deepest path wins. What is `needed` stays readable in /run, which is
 * full of sockets and so is private. What is `masked` is hidden by its name, so its folder may be renamed.
 */
export type FileRules = Record<RuleKind, string[]>;

function nearestExisting(file: string): string {
  return statOf(file) ? file : nearestExisting(path.dirname(file));
}

function resolveRule(kind: RuleKind, file: string): { kind: RuleKind; file: string } | undefined {
  // What is needed may be a link in a private folder, so it is mounted under the name that it is known by.
  if (statOf(file)) return { kind, file: kind === 'needed' ? file : realPath(file) };
  if (KINDS.indexOf(kind) < KINDS.indexOf('protectedPaths') || isAbsent(file)) return undefined;
  // A command may have locked the folder to make the file seem absent. Then it stays locked.
  const folder = nearestExisting(file);
  const isLocked = statOf(folder)?.isDirectory() && !isFolderWith(fs.constants.X_OK, folder);
  return isLocked ? { kind: 'protectedPaths', file: folder } : undefined;
}

/** The mounts that enforce the rules on the file system as it is now, parents first. */
export function planMounts(rules: FileRules): Mount[] {
  const mounts = new Map<string, Mount>();
  const immovable = new Set<string>();
  const mount = (file: string, access: MountAccess): void => void mounts.set(file, { path: file, access });
  const accessAt = (file: string): MountAccess => mounts.get(file)?.access ?? accessAt(path.dirname(file));
  mount('/', 'read-only');
  if (statOf('/run')) mount('/run', 'private');

  const resolved = KINDS.flatMap((kind) => rules[kind].flatMap((file) => resolveRule(kind, file) ?? []));
  for (const { kind, file } of resolved.toSorted((a, b) => a.file.length - b.file.length)) {
    const access = accessAt(file);
    const isWritable = access === 'writable' || access === 'overlay';
    if (kind === 'needed' || kind === 'readable') {
      if (access === 'private' || (access === 'hidden' && kind === 'readable')) mount(file, 'read-only');
    } else if (kind === 'overlays') {
      if (access === 'read-only') mount(file, 'overlay');
    } else if (kind === 'writable') mount(file, 'writable');
    else if (isWritable || (access === 'read-only' && kind !== 'protectedPaths')) {
      // With its folder renamed, the path would slip from under its rule.
      if (access === 'writable' && kind !== 'masked' && !mounts.has(file))
        for (let folder = path.dirname(file); !mounts.has(folder); folder = path.dirname(folder)) immovable.add(folder);
      mount(file, kind === 'protectedPaths' ? 'read-only' : 'hidden');
    }
  }
  const plan = [...mounts.values(), ...[...immovable].map((folder): Mount => ({ path: folder, access: 'immovable' }))];
  if (plan.length > MAX_MOUNTS) {
    throw new Error(
      `The sandbox would have to guard ${plan.length} paths, and its limit is ${MAX_MOUNTS}. Deny their folders rather than each file.`,
    );
  }
  return plan.toSorted((a, b) => a.path.length - b.path.length);
}

/** Changes when a mounted path is replaced on the host, as by an editor's save, which takes its mount away. */
function identify({ path: file, access }: Mount): string | undefined {
  const stats = statOf(file);
  // A path that has vanished needs no mount.
  return stats && `${access} ${stats.ino} ${stats.birthtimeMs} ${file}`;
}

/** Remembers mounts as they are now. The returned function says whether they still do all that a plan asks, and no more. */
export function rememberMounts(mounts: readonly Mount[]): (plan: readonly Mount[]) => boolean {
  const remembered = new Set(mounts.map(identify));
  return (plan) => {
    const planned = new Set(plan.map((mount) => mount.path));
    const isMounted = (identity: string | undefined): boolean => identity === undefined || remembered.has(identity);
    const isWanted = (mount: Mount): boolean =>
      planned.has(mount.path) || mount.access === 'immovable' || !identify(mount);
    return plan.map(identify).every(isMounted) && mounts.every(isWanted);
  };
}
