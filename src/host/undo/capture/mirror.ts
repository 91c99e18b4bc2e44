// A copy of the project as it was last seen. It supplies the old bytes of whatever a command changes.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { YieldFn } from '../../../lib/async/yield.ts';
import { visibleUnder } from '../../../lib/files/visible.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { CheckpointOptions } from '../contract.ts';
import { GitPaths } from '../git/paths.ts';
import { Archive, sliceSchema, recordsIn } from '../storage/archive.ts';
import { kindSchema, snapshot, type FileSnapshot } from '../storage/snapshot.ts';
import { headerSchema } from '../storage/step.ts';
import { commandSchema } from './command.ts';

const pinSchema = z.enum(['named', 'tracked']);
/** Why a path is in the mirror although its folder may not be: a command names it, or git tracks it. */
export type MirrorPin = z.infer<typeof pinSchema>;

const entrySchema = z.object({
  file: z.string(),
  kind: kindSchema,
  mode: z.number(),
  size: z.number(),
  inode: z.number(),
  /** When it was first made, under whatever name. 0 if unknown. */
  bornAt: z.number(),
  changedAt: z.number(),
  /** False if it was read so soon after a change that another could follow at the same file time. */
  isSettled: z.boolean(),
  place: sliceSchema.optional(),
  /** Why its content is not in the mirror. */
  skipped: z.string().optional(),
  pin: pinSchema.optional(),
});
export type MirrorEntry = z.infer<typeof entrySchema>;

/** The commands whose changes are not yet in their step. After a kill, the next process takes over from here. */
const pendingSchema = z.object({ step: headerSchema, commands: z.array(commandSchema) });
export type Pending = z.infer<typeof pendingSchema>;

const recordSchema = z.object({ entries: z.array(entrySchema).optional(), pending: pendingSchema.nullish() });
type MirrorRecord = z.infer<typeof recordSchema>;

/** The first format had paths from the root, and only the times of commands. */
function firstFormat(root: string): z.ZodType<MirrorRecord> {
  const entry = entrySchema
    .omit({ file: true, bornAt: true })
    .extend({ name: z.string() })
    .transform(({ name, ...rest }) => ({ ...rest, file: path.join(root, name), bornAt: 0 }));
  const command = z
    .object({ start: z.number(), end: z.number().nullable() })
    .transform(({ start, end }) => ({ text: 'a command', writes: [], startedAt: start, endedAt: end ?? undefined }));
  const pending = z
    .object({ step: headerSchema, periods: z.array(command) })
    .transform(({ step, periods }) => ({ step, commands: periods }));
  return z.object({ entries: z.array(entry).optional(), pending: pending.nullish() });
}

const ENTRIES_PER_RECORD = 1000;
const MAX_RECORDS = 5000;

export function absentEntry(file: string): MirrorEntry {
  return { file, kind: 'absent', mode: 0, size: 0, inode: 0, bornAt: 0, changedAt: 0, isSettled: true };
}

export function isCapturedFolder(entry: MirrorEntry | undefined): boolean {
  return entry?.kind === 'folder' && entry.skipped === undefined;
}

export class Mirror {
  readonly workspace: Workspace;
  readonly boundary: CheckpointOptions['boundary'];
  readonly git: GitPaths;
  readonly archive: Archive;
  readonly pins = new Map<string, MirrorPin>();
  readonly #entries = new Map<string, MirrorEntry>();
  readonly #skipped = new Map<string, MirrorEntry>();
  readonly #children = new Map<string, Set<string>>();
  #unsaved: MirrorEntry[] = [];
  #copiedBytes = 0;
  #records = 0;
  #visibility: { hiddenPaths: string[]; test: (file: string) => boolean } | undefined;

  constructor({ workspace, boundary }: CheckpointOptions, folder: string, format?: number) {
    this.workspace = workspace;
    this.boundary = boundary;
    this.git = new GitPaths(workspace.root);
    this.archive = new Archive(folder, format);
  }

  get entries(): ReadonlyMap<string, MirrorEntry> {
    return this.#entries;
  }

  /** The entries whose content it does not hold. */
  get skipped(): ReadonlyMap<string, MirrorEntry> {
    return this.#skipped;
  }

  get copiedBytes(): number {
    return this.#copiedBytes;
  }

  /** Tells whether the rules, as they are now, let claw read a path in the project. */
  visibility(): (file: string) => boolean {
    const { hiddenPaths } = this.boundary();
    if (this.#visibility?.hiddenPaths !== hiddenPaths) {
      this.#visibility = { hiddenPaths, test: visibleUnder(this.workspace.root, hiddenPaths) };
    }
    return this.#visibility.test;
  }

  childrenOf(folder: string): Iterable<string> {
    return this.#children.get(folder) ?? [];
  }

  /** The paths that a scan does not reach from the project's root. */
  extraRoots(): string[] {
    return [...(this.archive.format === 1 ? [] : this.git.outerParts), ...this.pins.keys()];
  }

  set(entry: MirrorEntry): void {
    this.#index(entry);
    this.#unsaved.push(entry);
  }

  /** Drops a path and what is in it, as if it had never been seen. */
  forget(file: string): void {
    for (const child of this.childrenOf(file)) if (!this.pins.has(child)) this.forget(child);
    if (this.#entries.has(file)) this.set(absentEntry(file));
  }

  /** Reads what an earlier process saved, and resolves to the commands that it left unaccounted for. */
  async load(yieldFn: YieldFn): Promise<Pending | undefined> {
    const { folder, format, size } = this.archive;
    let pending: Pending | null | undefined;
    // A damaged record only leaves older entries in place, and a scan finds that those differ from the disk.
    for (const record of recordsIn(folder, format, format === 1 ? firstFormat(this.workspace.root) : recordSchema)) {
      for (const entry of record?.entries ?? []) {
        const [offset = 0, length = 0] = entry.place ?? [];
        // A scan that was cut short may have saved a folder and not all that is in it.
        if (entry.kind === 'folder') entry.isSettled = false;
        this.#index(offset + length <= size ? entry : absentEntry(entry.file));
      }
      if (record?.pending !== undefined) pending = record.pending;
      this.#records++;
      await yieldFn();
    }
    for (const { file, pin } of this.#entries.values()) if (pin) this.pins.set(file, pin);
    return pending ?? undefined;
  }

  /** With `inBatches`, it waits until there are enough entries to fill a record. */
  saveEntries(inBatches = false): void {
    if (inBatches && this.#unsaved.length < ENTRIES_PER_RECORD) return;
    const entries = this.#unsaved;
    this.#unsaved = [];
    for (let at = 0; at < entries.length; at += ENTRIES_PER_RECORD) {
      this.#append({ entries: entries.slice(at, at + ENTRIES_PER_RECORD) });
    }
  }

  savePending(pending: Pending | null): void {
    this.#append({ pending });
  }

  /** Undefined if the content was skipped or is lost. */
  snapshotOf({ kind, mode, place, skipped }: MirrorEntry): FileSnapshot | undefined {
    if (skipped !== undefined) return undefined;
    const bytes = place ? this.archive.get(place) : Buffer.alloc(0);
    return bytes && snapshot(kind, mode, bytes);
  }

  /** Whether it has gathered so many old versions that starting again is better. */
  needsRebuild(slackBytes: number): boolean {
    return this.archive.size > 1.5 * this.#copiedBytes + slackBytes;
  }

  isWorthKeeping(slackBytes: number): boolean {
    return this.#records <= MAX_RECORDS && !this.needsRebuild(slackBytes) && fs.existsSync(this.archive.folder);
  }

  #index(entry: MirrorEntry): void {
    const { file } = entry;
    const parent = path.dirname(file);
    this.#copiedBytes += (entry.place?.[1] ?? 0) - (this.#entries.get(file)?.place?.[1] ?? 0);
    if (entry.skipped === undefined) this.#skipped.delete(file);
    else this.#skipped.set(file, entry);
    if (entry.kind === 'absent') {
      this.#entries.delete(file);
      this.#children.get(parent)?.delete(file);
    } else {
      this.#entries.set(file, entry);
      this.#children.set(parent, (this.#children.get(parent) ?? new Set<string>()).add(file));
    }
  }

  #append(record: MirrorRecord): void {
    this.archive.append(record);
    this.#records++;
  }
}
