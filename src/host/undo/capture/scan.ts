import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import type { YieldFn } from '../../../lib/async/yield.ts';
import { lagOf, lstatOf, obstacleAbove, undecodablePath } from '../lstat.ts';
import { contentOf, kindOf } from '../storage/snapshot.ts';
import { absentEntry, isCapturedFolder, type Mirror, type MirrorEntry } from './mirror.ts';
import { CaptureRules, NO_ROOM, ROOM } from './rules.ts';

export interface Difference {
  before: MirrorEntry;
  after: MirrorEntry;
}

export interface ScanOptions {
  /** No command's changes are due, so what is captured may be decided anew, and progress is saved as it is made. */
  isBaseline: boolean;
  /** Judges each folder, skipped file and newly denied file again, even if it has not changed. */
  reappliesRules?: boolean;
  /** The paths to pass over. */
  except?: ReadonlyMap<string, unknown>;
  /** Called just before a folder is listed. */
  onFolder?(folder: string): void;
}

/** Git's locks, and the files through which a claw replaces another. */
const TRANSIENT = /\/\.git\/.*\.lock$|\/\.claw-[^/]*\.tmp$/s;

/** One pass that brings a mirror up to date with the disk. */
export class Scan {
  readonly differences: Difference[] = [];
  readonly rules: CaptureRules;
  readonly #mirror: Mirror;
  readonly #options: ScanOptions;
  readonly #visited = new Set<string>();
  readonly #isWayClear = new Map<string, boolean>();
  /** The folders that were left out when the scan began, by what they remain after a rename. */
  readonly #leftOut = new Map<string, string | undefined>();
  /** Files are read last, when it is known which are worth the room. */
  #unread: Difference[] = [];

  constructor(mirror: Mirror, options: ScanOptions) {
    this.#mirror = mirror;
    this.#options = options;
    this.rules = new CaptureRules(mirror);
    for (const entry of mirror.skipped.values()) {
      if (entry.kind === 'folder' && entry.bornAt > 0) this.#leftOut.set(identityOf(entry), entry.skipped);
    }
  }

  /** Examines some paths, and all that is in them. */
  async run(paths: Iterable<string>, yieldFn: YieldFn): Promise<void> {
    // A folder comes before what is in it.
    const stack = [...paths].sort((a, b) => b.length - a.length);
    for (let file = stack.pop(); file !== undefined; file = stack.pop()) {
      if (this.#visited.has(file) || this.#options.except?.has(file)) continue;
      this.#visited.add(file);
      for (const child of this.#examine(file)) stack.push(child);
      for (const child of this.#mirror.childrenOf(file)) stack.push(child);
      const rest = yieldFn();
      if (rest) await rest;
    }
    for (const [difference, room] of this.#byWorth()) {
      this.#read(difference, room);
      const rest = yieldFn();
      if (!rest) continue;
      if (this.#options.isBaseline) this.#mirror.saveEntries(true);
      await rest;
    }
  }

  /** Returns what a changed folder now holds. */
  #examine(file: string): string[] {
    const before = this.#mirror.entries.get(file) ?? absentEntry(file);
    const stats = this.#isReachable(file) ? lstatOf(undecodablePath(file) ?? file) : undefined;
    if (stats === 'unreadable' || this.#isCurrent(before, stats)) return [];
    if (!stats) return this.#update(before, absentEntry(file));

    const { mode, size, ino: inode, birthtimeMs: bornAt, ctimeMs: changedAt } = stats;
    const isSettled = Date.now() - changedAt > 2 * lagOf(changedAt);
    const pin = this.#mirror.pins.get(file);
    const after: MirrorEntry = { file, kind: kindOf(stats), mode, size, inode, bornAt, changedAt, isSettled, pin };
    after.skipped = this.#reasonToSkip(before, after);
    if (after.kind === 'folder') return this.#list(before, after);
    if (after.skipped !== undefined) return this.#update(before, after);
    // Until it is read, what was in a folder of that name must not be looked for through it.
    if (before.kind === 'folder') this.#mirror.set(absentEntry(file));
    this.#unread.push({ before, after });
    return [];
  }

  /** Never through a link that has taken a folder's place. */
  #isReachable(file: string): boolean {
    const { entries, pins, workspace, git } = this.#mirror;
    const folder = path.dirname(file);
    if (isCapturedFolder(entries.get(folder))) {
      return entries.has(file) || (file !== workspace.stateDir && !TRANSIENT.test(file));
    }
    if (!pins.has(file) && !git.outerParts.includes(file)) return file === workspace.root;
    if (!this.#isWayClear.has(folder)) this.#isWayClear.set(folder, obstacleAbove(file) === undefined);
    return this.#isWayClear.get(folder) === true;
  }

  #isCurrent(entry: MirrorEntry, stats: fs.Stats | undefined): boolean {
    if (!stats) return entry.kind === 'absent';
    const { kind, skipped, file, isSettled } = entry;
    const isDue =
      this.#options.reappliesRules && (kind === 'folder' || skipped !== undefined || !this.rules.isVisible(file));
    if (!isSettled || isDue) return false;
    const { changedAt, size, inode, mode } = entry;
    return changedAt === stats.ctimeMs && size === stats.size && inode === stats.ino && mode === stats.mode;
  }

  /** Across a command a folder keeps its verdict. Otherwise a changed .gitignore would make old files look new. */
  #reasonToSkip(before: MirrorEntry, after: MirrorEntry): string | undefined {
    if (this.#options.isBaseline || after.kind !== 'folder') return this.rules.reasonToSkip(after);
    if (isSameFolder(before, after)) return before.skipped;
    return this.#leftOut.get(identityOf(after)) ?? this.rules.reasonToSkip(after);
  }

  #list(before: MirrorEntry, after: MirrorEntry): string[] {
    const { file } = after;
    let names: string[] = [];
    try {
      // Git's objects are kept in another way.
      if (after.skipped === undefined && this.#mirror.git.of(file)?.name !== 'objects') {
        this.#options.onFolder?.(file);
        names = fs.readdirSync(file);
      }
    } catch {
      after.skipped = 'unreadable';
    }
    // What is in it is not gone, only no longer captured.
    if (after.skipped !== undefined && isSameFolder(before, after)) this.#mirror.forget(file);
    this.#update(before, after);
    return names.map((name) => file + path.sep + name);
  }

  #byWorth(): [Difference, room: number][] {
    const unread = this.#unread;
    this.#unread = [];
    const wanted = unread.reduce((sum, { after }) => sum + after.size, this.#mirror.copiedBytes);
    if (wanted <= ROOM.other) return unread.map((difference) => [difference, Infinity]);
    return unread
      .map((difference): [Difference, number] => [difference, this.rules.roomFor(difference.after)])
      .sort(([a, roomA], [b, roomB]) => roomB - roomA || a.after.size - b.after.size);
  }

  #read({ before, after }: Difference, room: number): void {
    const { archive, copiedBytes } = this.#mirror;
    // A file that has a copy keeps one, however full the mirror has become since.
    const hasRoom = before.place !== undefined || copiedBytes + after.size <= room;
    const bytes = hasRoom ? readable(after) : undefined;
    // It may have been removed since it was listed.
    if (hasRoom && !bytes && lstatOf(undecodablePath(after.file) ?? after.file) === undefined)
      after = absentEntry(after.file);
    else if (!bytes) after.skipped = hasRoom ? 'unreadable' : NO_ROOM;
    else {
      const { place } = before;
      const isUnchanged = place?.[1] === bytes.length && place[2] === crc32(bytes) && archive.get(place)?.equals(bytes);
      after.place = isUnchanged ? place : archive.put(bytes);
    }
    this.#update(before, after);
  }

  #update(before: MirrorEntry, after: MirrorEntry): [] {
    this.#mirror.set(after);
    if (differ(before, after)) this.differences.push({ before, after });
    return [];
  }
}

function readable({ file, kind }: MirrorEntry): Buffer | undefined {
  try {
    return contentOf(file, kind);
  } catch {
    return undefined;
  }
}

/** A file system uses an inode again, so only its age shows that it is the same thing. */
export function identityOf({ inode, bornAt }: MirrorEntry): string {
  return `${inode} ${bornAt}`;
}

function isSameFolder(before: MirrorEntry, after: MirrorEntry): boolean {
  return before.kind === 'folder' && before.inode === after.inode;
}

function differ(before: MirrorEntry, after: MirrorEntry): boolean {
  if (before.kind !== after.kind || before.mode !== after.mode) return true;
  if (before.skipped === undefined && after.skipped === undefined) return before.place !== after.place;
  if (after.kind === 'folder') return before.inode !== after.inode || before.skipped !== after.skipped;
  return before.changedAt !== after.changedAt || before.size !== after.size;
}
