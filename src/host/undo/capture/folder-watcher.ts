// Tells which paths need a look, so that the cost of one follows the changes and not the project's size.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf } from '../../../lib/errors.ts';
import { bytesOf } from '../lstat.ts';

/** ext4, Btrfs, XFS, tmpfs, overlayfs, ZFS and F2FS. On a shared file system, inotify misses what others write. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x9123683e, 0x58465342, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010];

function inotifyLimit(name: string): number {
  return Number(bytesOf(`/proc/sys/fs/inotify/${name}`).toString());
}

/** Only inotify queues an event before the write returns. Other systems report it some time later. */
export function canWatch(root: string): boolean {
  return process.platform === 'linux' && LOCAL_FILE_SYSTEMS.includes(fs.statfsSync(root).type);
}

export class FolderWatcher {
  readonly #watchers = new Map<string, fs.FSWatcher>();
  /** The person's editor and dev server need watches too. */
  readonly #maxWatchers = inotifyLimit('max_user_watches') / 4;
  /** Node does not say when the kernel's queue overflows, so this many events count as an overflow. */
  readonly #maxEvents = inotifyLimit('max_queued_events') / 2;
  #changed = new Set<string>();
  /** Nothing is known of the time before the watches were set. */
  #events = Infinity;
  #isBroken = false;

  /** Replaces the folder's earlier watch, which may have been on another folder of that name. */
  watch(folder: string): void {
    if (this.#isBroken) return;
    if (this.#watchers.size >= this.#maxWatchers) return this.close();
    const earlier = this.#watchers.get(folder);
    try {
      const watcher = fs.watch(folder, { persistent: false }, (_, name) => this.#note(folder, name));
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.close()),
      );
      earlier?.close();
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EACCES') this.close();
    }
  }

  unwatch(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  /** The paths that have changed since they were last taken, or undefined if any may have. */
  async peek(): Promise<Set<string> | undefined> {
    // Between two turns of the event loop, Node reads all that the kernel has queued.
    await nextTurn();
    await nextTurn();
    return this.#isBroken || this.#events >= this.#maxEvents ? undefined : this.#changed;
  }

  async take(): Promise<Set<string> | undefined> {
    const changed = await this.peek();
    this.#changed = new Set();
    this.#events = 0;
    return changed;
  }

  close(): void {
    this.#isBroken = true;
    for (const folder of this.#watchers.keys()) this.unwatch(folder);
  }

  #note(folder: string, name: string | null): void {
    if (++this.#events >= this.#maxEvents) return;
    if (name !== null) this.#changed.add(folder + path.sep + name);
    // An event of the folder itself comes under the folder's name.
    if (name === null || name === path.basename(folder)) this.#changed.add(folder);
  }
}
