// Git never changes an object's file, so a hard link to it is a copy that takes no room until git removes its own.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { YieldFn } from '../../../lib/async/yield.ts';
import { codeOf } from '../../../lib/errors.ts';
import { entriesIn, ifPresent, namesIn } from '../../../lib/files/disk.ts';
import { bytesOf, lagOf, obstacleAbove } from '../lstat.ts';

/** Where links cannot be made, as on another disk, objects are copied up to this size. */
const MAX_COPIED_BYTES = 512 * 2 ** 20;
const PRESENT = 'present';
/** Followed by the time at which the objects in that folder were found to be gone from the repository. */
const GONE = 'gone-';
const ALTERNATES = 'info/alternates';
/** Not every pack is named `pack-…`: those of `git maintenance` are `loose-…`. */
const OBJECT = /^([\da-f]{2}\/[\da-f]+|pack\/\w+-[\da-f]+\.\w+|info\/alternates)$/;

/** Follows no links, since a command could point one at a folder that it may not read. */
function objectsIn(folder: string): string[] {
  const groups = entriesIn(folder).filter((entry) => entry.isDirectory());
  return groups
    .flatMap((group) =>
      entriesIn(`${folder}/${group.name}`).flatMap((it) => (it.isFile() ? `${group.name}/${it.name}` : [])),
    )
    .filter((name) => OBJECT.test(name));
}

/** Keeps the objects of one repository, including those that it has since lost. */
export class ObjectBackup {
  readonly #objects: string;
  readonly #backup: string;
  readonly #made = new Set<string>();

  /** `objects` is the repository's folder of that name. */
  constructor(backups: string, objects: string) {
    this.#objects = objects;
    this.#backup = path.join(backups, hash('sha1', objects));
  }

  /** Resolves to false if they are too large to copy. */
  async update(yieldFn: YieldFn): Promise<boolean> {
    const present = path.join(this.#backup, PRESENT);
    const isReachable = obstacleAbove(path.join(this.#objects, 'pack')) === undefined;
    const [theirs, ours] = [new Set(isReachable ? objectsIn(this.#objects) : []), new Set(objectsIn(present))];
    const gone = path.join(this.#backup, `${GONE}${Date.now()}`);
    for (const name of ours.difference(theirs)) {
      ifPresent(() => fs.renameSync(path.join(present, name), this.#prepared(gone, name, 0o700)));
      await yieldFn();
    }
    let isSmall: boolean | undefined;
    const mayCopy = (): boolean => (isSmall ??= this.#sizeOf(theirs) <= MAX_COPIED_BYTES);
    for (const name of theirs.difference(ours)) {
      if (!duplicate(`${this.#objects}/${name}`, this.#prepared(present, name, 0o700), mayCopy)) return false;
      await yieldFn();
    }
    return true;
  }

  /** Puts back what the repository has lost since a time, and what was replaced, as by `sed -i` over every file. */
  async restore(since: number, yieldFn: YieldFn): Promise<void> {
    await this.update(yieldFn);
    const present = path.join(this.#backup, PRESENT);
    for (const name of objectsIn(present)) {
      const [kept, file] = [path.join(present, name), path.join(this.#objects, name)];
      if (name !== ALTERNATES && isReplacedSince(since, kept, file)) copyOver(kept, file);
      await yieldFn();
    }
    for (const folder of goneIn(this.#backup).filter(({ at }) => at >= since)) {
      for (const name of objectsIn(folder.path)) {
        const obstacle = obstacleAbove(path.join(this.#objects, name));
        if (obstacle !== undefined) throw new Error(`${obstacle} is no longer a folder`);
        duplicate(path.join(folder.path, name), this.#prepared(this.#objects, name), () => true);
        await yieldFn();
      }
    }
  }

  #sizeOf(names: Set<string>): number {
    const sizeOf = (name: string): number => ifPresent(() => fs.lstatSync(path.join(this.#objects, name)).size) ?? 0;
    return names.values().reduce((sum, name) => sum + sizeOf(name), 0);
  }

  /** An object's path in a folder, with the folders on the way made. */
  #prepared(folder: string, name: string, mode?: number): string {
    const parent = `${folder}/${path.dirname(name)}`;
    if (!this.#made.has(parent)) fs.mkdirSync(parent, { recursive: true, mode });
    this.#made.add(parent);
    return `${folder}/${name}`;
  }
}

function duplicate(from: string, to: string, mayCopy: () => boolean): boolean {
  try {
    fs.linkSync(from, to);
  } catch (error) {
    // Git has just packed it, or another claw was quicker.
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'EEXIST') return true;
    if (!mayCopy()) return false;
    copyOver(from, to);
  }
  return true;
}

function isReplacedSince(since: number, kept: string, file: string): boolean {
  const [ours, theirs] = [kept, file].map((it) => fs.lstatSync(it, { throwIfNoEntry: false }));
  if (!ours || !theirs || ours.ino === theirs.ino || theirs.mtimeMs + lagOf(theirs.mtimeMs) < since) return false;
  return ours.size !== theirs.size || ours.size > MAX_COPIED_BYTES || !bytesOf(kept).equals(bytesOf(file));
}

function copyOver(from: string, to: string): void {
  const temporary = path.join(path.dirname(to), `tmp_obj_${process.pid}`);
  fs.rmSync(temporary, { force: true });
  fs.copyFileSync(from, temporary, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
  fs.renameSync(temporary, to);
}

function goneIn(backup: string): { path: string; at: number }[] {
  const names = namesIn(backup).filter((name) => name.startsWith(GONE));
  return names.map((name) => ({ path: path.join(backup, name), at: Number(name.slice(GONE.length)) }));
}

/** What was gone before the oldest step began, no undo can need. */
export function pruneObjects(backups: string, oldestStepAt: number): void {
  for (const gone of namesIn(backups).flatMap((name) => goneIn(path.join(backups, name)))) {
    if (gone.at < oldestStepAt) fs.rmSync(gone.path, { recursive: true, force: true });
  }
}
