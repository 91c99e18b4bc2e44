// Tells the files that git wrote, as in a checkout, a merge or a stash, from those that only changed while it ran.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { parseIndex, stagedId } from '../git/index-file.ts';
import { bytesOf, lstatOf } from '../lstat.ts';
import type { FileSnapshot } from '../storage/snapshot.ts';
import type { Mirror } from './mirror.ts';
import type { Difference } from './scan.ts';

export class CheckedOutFiles {
  readonly #objects: string;
  readonly #algorithm: string;
  /** The ids in the index before and after, by the files' paths. */
  readonly #idsBefore: Map<string, string>;
  readonly #ids: Map<string, string>;
  /** Only a stash brings files that are not in the index. */
  readonly #hasStashMoved: boolean;

  constructor(mirror: Mirror, differences: Difference[]) {
    const { gitDir, commonDir } = mirror.git.own;
    const file = path.join(gitDir, 'index');
    const changed = differences.find(({ after }) => after.file === file);
    const old = changed && mirror.snapshotOf(changed.before);
    this.#objects = path.join(commonDir, 'objects');
    const stashLog = path.join(commonDir, 'logs/refs/stash');
    this.#hasStashMoved = differences.some(({ after }) => after.file === stashLog);
    this.#ids = idsIn(bytesOf(file), mirror.workspace.root);
    this.#idsBefore = old ? idsIn(old.bytes, mirror.workspace.root) : this.#ids;
    const id = this.#ids.values().next().value ?? this.#idsBefore.values().next().value;
    this.#algorithm = id?.length === 64 ? 'sha256' : 'sha1';
  }

  /** Whether git's own record accounts for the change. */
  has({ file, changedAt }: Difference['after'], from: FileSnapshot, to: FileSnapshot): boolean {
    if (to.kind === 'absent') {
      const id = this.#idOf(from);
      return !this.#ids.has(file) && (this.#idsBefore.get(file) === id || this.#storedAt(id) !== undefined);
    }
    // Git holds the content of any clean file, so that says nothing about who changed its mode.
    if (from.kind === to.kind && from.hash === to.hash) return false;
    if (!this.#ids.has(file) && !this.#hasStashMoved) return false;
    const id = this.#idOf(to);
    const storedAt = this.#storedAt(id);
    // Git has a content before it checks that out. What `git add` takes in, which may be anyone's, it stores afterwards.
    return storedAt === undefined ? this.#ids.get(file) === id : storedAt <= changedAt;
  }

  #idOf({ bytes }: FileSnapshot): string {
    return createHash(this.#algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  }

  /** Undefined if the object is in a pack, or is not there. */
  #storedAt(id: string): number | undefined {
    const stats = lstatOf(path.join(this.#objects, id.slice(0, 2), id.slice(2)));
    // Git touches an object that it is given again.
    return typeof stats === 'object' ? stats.birthtimeMs || stats.mtimeMs : undefined;
  }
}

function idsIn(index: Buffer, root: string): Map<string, string> {
  const { entries = [], idBytes = 0 } = parseIndex(index) ?? {};
  return new Map(
    entries.map((entry) => [`${root}/${Buffer.from(entry.name, 'latin1').toString()}`, stagedId(entry, idBytes)]),
  );
}
