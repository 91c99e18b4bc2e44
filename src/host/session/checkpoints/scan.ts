import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { visibleUnder } from '../../../sdk/files/visible.ts';
import { lagOf } from './command-times.ts';
import { ignoreRules } from './ignore-rules.ts';
import { lookAt, undecodablePath } from './look.ts';
import { absentEntry, type Entry, type Mirror } from './mirror.ts';
import { contentOf, kindOf } from './snapshot.ts';

/** Two of the reasons to skip a path. */
export const HISTORY = 'commits and branches stay as they are';
const IGNORED = 'ignored';

const MAX_ENTRIES = 100_000;
const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_COPIED_BYTES = 256 * 2 ** 20;
const MAX_ARCHIVE_BYTES = 512 * 2 ** 20;
const VERSION_CONTROL = new Set(['.git', '.hg', '.svn', '.jj']);

export interface Difference {
  before: Entry;
  after: Entry;
  /** When it came about, as nearly as file times tell. */
  at: number;
  /** When the file was first made, under whatever name. 0 if unknown. */
  bornAt: number;
}

/** One pass that brings a mirror up to date with the disk. */
export class Scan {
  readonly differences: Difference[] = [];
  /** The entries that the mirror has yet to save. */
  readonly updated: Entry[] = [];
  readonly #mirror: Mirror;
  readonly #isIgnored: (name: string, isFolder: boolean) => boolean;
  readonly #isVisible: (file: string) => boolean;
  readonly #maxBytes: number;
  /** The folders that appeared or went, with the time. All that is in them came or went then too. */
  readonly #moved = new Map<string, number>();

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
    this.#isIgnored = ignoreRules(mirror.workspace.root);
    this.#isVisible = visibleUnder(mirror.workspace.root, mirror.boundary().hiddenPaths);
    this.#maxBytes = Math.min(MAX_ARCHIVE_BYTES, mirror.archive.size + MAX_COPIED_BYTES);
  }

  /** What it finds in a folder is added to the mirror's entries, so a loop over those reaches it later. */
  examine(before: Entry): void {
    const { name } = before;
    const { entries } = this.#mirror;
    const isCutOff = this.#moved.size > 0 && name !== '.' && entries.get(path.dirname(name))?.kind !== 'folder';
    const file = this.#mirror.pathOf(name);
    const stats = isCutOff ? undefined : lookAt(undecodablePath(file) ?? file);
    if (stats === 'unreadable' || isCurrent(before, stats)) return;

    const after = stats ? this.#capture(before, stats) : absentEntry(name);
    if (stats) entries.set(name, after);
    else entries.delete(name);
    const isDifferent = differ(before, after);
    if (isDifferent || after.isSettled || before.changedAt !== after.changedAt) this.updated.push(after);
    const parent = path.dirname(name);
    const at = Math.max(this.#moved.get(parent) ?? 0, stats?.ctimeMs ?? entries.get(parent)?.changedAt ?? 0);
    const isFolder = before.kind === 'folder' || after.kind === 'folder';
    if (isFolder && (before.kind !== after.kind || before.inode !== after.inode)) this.#moved.set(name, at);
    if (isDifferent) this.differences.push({ before, after, at, bornAt: stats?.birthtimeMs ?? 0 });
  }

  #capture(before: Entry, stats: fs.Stats): Entry {
    const { name } = before;
    const { mode, size, ino: inode, ctimeMs: changedAt } = stats;
    const isSettled = Date.now() - changedAt > 2 * lagOf(changedAt);
    const entry: Entry = { name, kind: kindOf(stats), mode, size, inode, changedAt, isSettled };
    entry.skipped = this.#reasonToSkip(before, entry);
    if (entry.skipped !== undefined) return entry;
    let bytes: Buffer | undefined;
    try {
      if (entry.kind === 'folder') this.#list(name);
      bytes = contentOf(this.#mirror.pathOf(name), entry.kind);
    } catch {
      return { ...entry, skipped: 'unreadable' };
    }
    if (!bytes) return entry;
    const isUnchanged =
      before.place?.[1] === bytes.length &&
      before.place[2] === crc32(bytes) &&
      this.#mirror.archive.get(before.place)?.equals(bytes);
    entry.place = isUnchanged ? before.place : this.#mirror.archive.put(bytes);
    return entry;
  }

  #reasonToSkip(before: Entry, { name, kind, size }: Entry): string | undefined {
    const { entries, archive } = this.#mirror;
    if (VERSION_CONTROL.has(path.basename(name))) return HISTORY;
    const file = this.#mirror.pathOf(name);
    if (!this.#isVisible(file)) return 'denied by a rule';
    if (undecodablePath(file)) return 'its name is not UTF-8';
    // A path is judged only when it first appears. Otherwise a changed .gitignore would make old files look new.
    if (before.kind === kind && before.skipped !== undefined && (kind === 'folder' || before.skipped === IGNORED)) {
      return before.skipped;
    }
    if (before.kind !== kind && name !== '.') {
      if (this.#isIgnored(name, kind === 'folder')) return IGNORED;
      if (kind === 'folder' && entries.size > MAX_ENTRIES) return 'past the limit of 100,000 files';
    }
    if (kind === 'special') return 'a pipe, socket or device';
    if (kind === 'file' && size > MAX_FILE_BYTES) return 'over 16 MB';
    return kind === 'file' && archive.size + size > this.#maxBytes ? 'past the limit of 256 MB' : undefined;
  }

  #list(folder: string): void {
    const { entries, workspace } = this.#mirror;
    for (const child of fs.readdirSync(this.#mirror.pathOf(folder))) {
      const name = folder === '.' ? child : folder + path.sep + child;
      if (entries.has(name) || this.#mirror.pathOf(name) === workspace.stateDir) continue;
      entries.set(name, absentEntry(name));
    }
  }
}

/** Whether an entry is known to describe what is there now. */
export function isCurrent(
  { isSettled, changedAt, size, inode, mode }: Entry,
  stats: ReturnType<typeof lookAt>,
): boolean {
  if (!isSettled || typeof stats !== 'object') return false;
  return changedAt === stats.ctimeMs && size === stats.size && inode === stats.ino && mode === stats.mode;
}

function differ(before: Entry, after: Entry): boolean {
  if (before.kind !== after.kind || before.mode !== after.mode) return true;
  // Even `git status` moves that folder's time.
  if (after.skipped === HISTORY) return false;
  const isSkipped = before.skipped !== undefined || after.skipped !== undefined;
  return isSkipped ? before.changedAt !== after.changedAt || before.size !== after.size : before.place !== after.place;
}
