// A copy of the workspace as it was last seen. It supplies the old bytes of whatever a command changes.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Workspace } from '../../../sdk/index.ts';
import { Archive, placeSchema, recordsIn } from './archive.ts';
import { periodSchema } from './command-times.ts';
import type { CheckpointOptions } from './contract.ts';
import type { Breathe } from './pacing.ts';
import { kindSchema, snapshot, type Snapshot } from './snapshot.ts';
import { headerSchema } from './step.ts';

const entrySchema = z.object({
  /** From the root, which is `.` */
  name: z.string(),
  kind: kindSchema,
  mode: z.number(),
  size: z.number(),
  inode: z.number(),
  changedAt: z.number(),
  /** False if it was read so soon after a change that another could follow at the same file time. */
  isSettled: z.boolean(),
  place: placeSchema.optional(),
  /** Why its content is not in the mirror. */
  skipped: z.string().optional(),
});
export type Entry = z.infer<typeof entrySchema>;

/** The commands whose changes are not yet in their step. After a kill, the next process takes over from here. */
const pendingSchema = z.object({ step: headerSchema, periods: z.array(periodSchema) });
export type Pending = z.infer<typeof pendingSchema>;

const recordSchema = z.object({ entries: z.array(entrySchema).optional(), pending: pendingSchema.nullish() });

const ENTRIES_PER_RECORD = 1000;
const MAX_RECORDS = 5000;
const SLACK_BYTES = 32 * 2 ** 20;

export function absentEntry(name: string): Entry {
  return { name, kind: 'absent', mode: 0, size: 0, inode: 0, changedAt: 0, isSettled: true };
}

export class Mirror {
  readonly workspace: Workspace;
  readonly boundary: CheckpointOptions['boundary'];
  readonly archive: Archive;
  /** Each folder comes before what is in it. */
  readonly entries = new Map<string, Entry>([['.', absentEntry('.')]]);
  /** Set once it can no longer be trusted to cover the right files. It is then built anew. */
  isOutdated = false;
  #records = 0;

  constructor({ workspace, boundary }: CheckpointOptions, folder: string) {
    this.workspace = workspace;
    this.boundary = boundary;
    this.archive = new Archive(folder);
  }

  /** Reads what an earlier process saved, and resolves to the commands that it left unaccounted for. */
  async load(breathe: Breathe): Promise<Pending | undefined> {
    let pending: Pending | null | undefined;
    // A damaged record only leaves older entries in place, and a scan finds that those differ from the disk.
    for (const record of recordsIn(this.archive.folder, recordSchema)) {
      for (const entry of record?.entries ?? []) {
        const [offset = 0, length = 0] = entry.place ?? [];
        const isIntact = offset + length <= this.archive.size;
        // A scan that was cut short may have saved a folder and not all that is in it.
        if (entry.kind === 'absent' || !isIntact) this.entries.delete(entry.name);
        else this.entries.set(entry.name, entry.kind === 'folder' ? { ...entry, isSettled: false } : entry);
      }
      if (record?.pending !== undefined) pending = record.pending;
      this.#records++;
      await breathe();
    }
    return pending ?? undefined;
  }

  saveEntries(entries: Entry[]): void {
    for (let at = 0; at < entries.length; at += ENTRIES_PER_RECORD) {
      this.#append({ entries: entries.slice(at, at + ENTRIES_PER_RECORD) });
    }
  }

  savePending(pending: Pending | null): void {
    this.#append({ pending });
  }

  pathOf(name: string): string {
    return name === '.' ? this.workspace.root : this.workspace.root + path.sep + name;
  }

  /** Undefined if the content was skipped or is lost. */
  snapshotOf({ kind, mode, place, skipped }: Entry): Snapshot | undefined {
    if (skipped !== undefined) return undefined;
    const bytes = place ? this.archive.get(place) : Buffer.alloc(0);
    return bytes && snapshot(kind, mode, bytes);
  }

  /** Whether it has gathered so many old versions that starting again is better. */
  isWornOut(): boolean {
    if (this.isOutdated || this.#records > MAX_RECORDS || !fs.existsSync(this.archive.folder)) return true;
    const liveBytes = this.entries.values().reduce((sum, { place }) => sum + (place?.[1] ?? 0), 0);
    return this.archive.size > 1.5 * liveBytes + SLACK_BYTES;
  }

  #append(record: z.infer<typeof recordSchema>): void {
    this.archive.append(record);
    this.#records++;
  }
}
