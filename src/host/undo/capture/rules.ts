// What is worth a copy. Only what can be rebuilt and what is huge are left out, and what claw may not read or restore.
import fs from 'node:fs';
import path from 'node:path';
import { entriesIn } from '../../../lib/files/disk.ts';
import { isInside } from '../../../lib/files/paths.ts';
import { whyNeverRestored, type GitPath } from '../git/paths.ts';
import { trackedFiles } from '../git/tracked.ts';
import { undecodablePath } from '../lstat.ts';
import { isToolFolder } from '../tool-folders.ts';
import { ignoreRules } from './ignore-rules.ts';
import type { Mirror, MirrorEntry } from './mirror.ts';

export const REBUILDABLE = 'dependencies or build output';
export const HOME_FOLDER = 'what commands change is not captured in a home folder';
export const TOO_MANY_PATHS = 'past the limit of 200,000 paths';
export const ON_ANOTHER_DISK = 'too large to copy from another disk';
export const NO_ROOM = 'no room is left for copies';

const MB = 2 ** 20;
const MAX_FILE_BYTES = 32 * MB;
export const SMALL_FILE_BYTES: number = MB / 4;
/** A file is copied only while all copies stay under this. So the less valuable cannot crowd out the rest. */
export const ROOM: Record<'source' | 'smallOrTracked' | 'other', number> = {
  source: 1024 * MB,
  smallOrTracked: 512 * MB,
  other: 256 * MB,
};
const MAX_PATHS = 200_000;
const MAX_IGNORED_PATHS = 10_000;

/** People also keep their own work under these names, but then they do not have git ignore it. */
const OUTPUT_FOLDER =
  /^(dist|build|_build|out|target|obj|coverage|vendor|deps|Pods|DerivedData|zig-out|cmake-build-.+|.+\.egg-info|\.(next|nuxt|output|svelte-kit|angular|turbo|parcel-cache|cache|dart_tool|build|zig-cache|stack-work|pnpm-store))$/;
/** What build tools and Python put in a folder that they made. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg'];
const OTHER_HISTORY = /^\.(hg|svn|jj)$/;

/** Reads the ignore files once, so each scan has its own. */
export class CaptureRules {
  readonly isIgnored: (file: string, isFolder: boolean) => boolean;
  readonly isVisible: (file: string) => boolean;
  readonly #mirror: Mirror;
  #tracked: Set<string> | undefined;

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
    this.isIgnored = ignoreRules(mirror.workspace.root);
    this.isVisible = mirror.visibility();
  }

  get tracked(): Set<string> {
    return (this.#tracked ??= trackedFiles(this.#mirror.workspace.root, this.#mirror.git.own.gitDir));
  }

  reasonToSkip(entry: MirrorEntry): string | undefined {
    const { file, kind, size } = entry;
    if (!this.isVisible(file)) return 'denied by a rule';
    if (undecodablePath(file)) return 'its name is not UTF-8';
    if (kind === 'special') return 'a pipe, socket or device';
    if (kind === 'file' && size > MAX_FILE_BYTES) return `over ${MAX_FILE_BYTES / MB} MB`;
    const git = this.#mirror.git.of(file);
    if (git) return this.#reasonInGitDir(entry, git);
    return kind === 'folder' ? this.#reasonForFolder(entry) : undefined;
  }

  roomFor({ file, size, pin }: MirrorEntry): number {
    if (pin === 'named' || this.#mirror.git.of(file)) return ROOM.source;
    const isTracked = this.tracked.has(file);
    if (size > SMALL_FILE_BYTES) return isTracked ? ROOM.smallOrTracked : ROOM.other;
    return isTracked || !this.isIgnored(file, false) ? ROOM.source : ROOM.smallOrTracked;
  }

  #reasonInGitDir({ file, kind }: MirrorEntry, { name }: GitPath): string | undefined {
    const isPointer = kind === 'link' || (kind === 'file' && file === path.join(this.#mirror.workspace.root, '.git'));
    if (isPointer) return 'it decides what git runs';
    return name === 'lfs' ? "Git LFS's files" : whyNeverRestored(name);
  }

  #reasonForFolder({ file, pin }: MirrorEntry): string | undefined {
    const { workspace, entries } = this.#mirror;
    if (file === workspace.root) return isInside(workspace.home, file) ? HOME_FOLDER : undefined;
    if (OTHER_HISTORY.test(path.basename(file))) return "a repository that is not git's";
    if (isRebuildable(file, () => this.#holdsIgnored(file))) return REBUILDABLE;
    if (entries.size > MAX_PATHS && !entries.has(file)) return TOO_MANY_PATHS;
    const isHuge = (pin !== undefined || this.#holdsIgnored(file)) && holdsMoreThan(file, MAX_IGNORED_PATHS);
    return isHuge ? 'a folder of over 10,000 files' : undefined;
  }

  /** True also for `data/*`, with which a folder's own `.gitkeep` can be tracked. */
  #holdsIgnored(folder: string): boolean {
    return this.isIgnored(path.join(folder, 'any name'), false);
  }
}

/** Whether a folder holds dependencies or build output. */
export function isRebuildable(folder: string, isIgnored: () => boolean): boolean {
  const name = path.basename(folder);
  if (isToolFolder(name) || (OUTPUT_FOLDER.test(name) && isIgnored())) return true;
  return MARKERS.some((marker) => fs.existsSync(path.join(folder, marker)));
}

function holdsMoreThan(top: string, limit: number): boolean {
  let count = 0;
  const folders = [top];
  for (const folder of folders) {
    const entries = entriesIn(folder);
    if ((count += entries.length) > limit) return true;
    for (const entry of entries) {
      if (entry.isDirectory() && !isToolFolder(entry.name)) folders.push(path.join(folder, entry.name));
    }
  }
  return false;
}
