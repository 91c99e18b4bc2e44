// Git keeps a ref in a file of its own or in `packed-refs`, and moves it between the two. Undo always sees a file.
import path from 'node:path';
import { bytesOf } from '../lstat.ts';
import { ABSENT, snapshot, type FileSnapshot } from '../storage/snapshot.ts';
import type { Repository } from './paths.ts';

export type PackedRefs = Map<string, string>;

export function parsePackedRefs(bytes: Buffer): PackedRefs {
  // Git allows no part of a name to start with a dot, so none leads out of `refs`. It does allow spaces outside ASCII.
  const lines = bytes.toString().matchAll(/^([\da-f]+) (refs(?:\/[^./ \p{Cc}][^/ \p{Cc}]*)+)$/gmu);
  return new Map(lines.map(([, id = '', name = '']) => [name, id]));
}

export function readPackedRefs({ commonDir }: Repository): PackedRefs {
  return parsePackedRefs(bytesOf(path.join(commonDir, 'packed-refs')));
}

/** A ref, from its own file and the id that is packed for it. The mode is fixed, since a packed one has none. */
export function refSnapshot(loose: FileSnapshot, packed: string | undefined): FileSnapshot {
  if (loose.kind === 'file') return snapshot('file', 0o644, loose.bytes);
  return packed === undefined ? loose : refSnapshot(snapshot('file', 0, Buffer.from(`${packed}\n`)), undefined);
}

export function refTo(id: string | undefined): FileSnapshot {
  return refSnapshot(ABSENT, id);
}

export function textOf({ bytes }: FileSnapshot): string {
  return bytes.toString().trim();
}

/** The ref that a HEAD file names. */
export function branchIn(head: string): string | undefined {
  return /^ref: (refs\/[^ \p{Cc}]+)/u.exec(head)?.[1];
}

export function readHead(gitDir: string): string {
  return bytesOf(path.join(gitDir, 'HEAD')).toString().trim();
}

/** Names what is checked out, as in `ref: refs/heads/main 3f2a…`. `pending` gives a file's future content. */
export function checkoutOf(repository: Repository, pending?: (file: string) => string | undefined): string {
  const head = pending?.(path.join(repository.gitDir, 'HEAD')) ?? readHead(repository.gitDir);
  const branch = branchIn(head);
  if (branch === undefined) return head;
  const file = path.join(repository.commonDir, branch);
  const id = pending?.(file) ?? (bytesOf(file).toString().trim() || readPackedRefs(repository).get(branch));
  return `${head} ${id ?? ''}`;
}

export function withoutPackedRefs(packed: Buffer, names: Set<string>): Buffer {
  const record = /^[\da-f]+ (.+)\n(\^[\da-f]+\n)?/gm;
  return Buffer.from(packed.toString().replaceAll(record, (lines, name: string) => (names.has(name) ? '' : lines)));
}

/** When a reflog's entry was made, in milliseconds but to the second. */
export function reflogTime(line: string): number {
  return Number(/> (\d+) /.exec(line)?.[1] ?? 0) * 1000;
}
