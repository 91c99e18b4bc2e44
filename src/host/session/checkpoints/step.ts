// A step is what one prompt, undo or rewind changed. Each is an archive of its own.
import * as z from 'zod';
import { Archive, placeSchema, recordsIn, type Place } from './archive.ts';
import { isSame, versionSchema, type Snapshot, type Version } from './snapshot.ts';

export const headerSchema = z.object({
  kind: z.enum(['prompt', 'undo', 'rewind']),
  at: z.number(),
  conversationId: z.string(),
  promptId: z.string().optional(),
  /** The text of the prompt that it is, or that it went back over. */
  label: z.string(),
  /** Where the conversation stood before this step moved it. */
  position: z.string().optional(),
});
export type StepHeader = z.infer<typeof headerSchema>;

const changeSchema = z.object({ file: z.string(), before: versionSchema, after: versionSchema });
export type Change = z.infer<typeof changeSchema>;

/** Of something whose content is not captured. */
const renameSchema = z.object({ from: z.string(), to: z.string(), inode: z.number() });
export type Rename = z.infer<typeof renameSchema>;

const recordSchema = z.union([
  changeSchema,
  renameSchema,
  z.object({ hash: z.string(), place: placeSchema }),
  z.object({ missed: z.string(), reason: z.string() }),
  headerSchema,
]);

export interface Step extends StepHeader {
  folder: string;
  changes: Change[];
  renames: Rename[];
  /** The paths that changed and were not captured, each with the reason. */
  missed: Map<string, string>;
  places: Map<string, Place>;
}

const MAX_HELD_BYTES = 32 * 2 ** 20;

export function readStep(folder: string): Step | undefined {
  let header: StepHeader | undefined;
  const body: Omit<Step, keyof StepHeader> = { folder, changes: [], renames: [], missed: new Map(), places: new Map() };
  for (const record of recordsIn(folder, recordSchema)) {
    if (!record) continue;
    if ('file' in record) body.changes.push(record);
    else if ('inode' in record) body.renames.push(record);
    else if ('place' in record) body.places.set(record.hash, record.place);
    else if ('missed' in record) body.missed.set(record.missed, record.reason);
    else header = record;
  }
  return header && { ...header, ...body };
}

/** Writes a step, from its first record on. Of a run of changes to one file it keeps only the first and last bytes. */
export class StepWriter {
  readonly header: StepHeader;
  readonly #folder: string;
  #archive: Archive | undefined;
  readonly #stored = new Set<string>();
  readonly #missed = new Set<string>();
  readonly #renamed: string[] = [];
  /** The versions that each file has gone through. */
  readonly #versions = new Map<string, Version[]>();
  /** The bytes of the last ones, until no further change can follow. */
  readonly #held = new Map<string, Snapshot>();
  #heldBytes = 0;

  constructor(folder: string, header: StepHeader) {
    this.#folder = folder;
    this.header = header;
  }

  get isWritten(): boolean {
    return this.#archive !== undefined;
  }

  files(): string[] {
    return [...this.#versions.keys(), ...this.#renamed];
  }

  /** Saves the bytes that a change is about to replace, unless this step made them itself. */
  keep(file: string, before: Snapshot): void {
    const latest = this.#versions.get(file)?.at(-1);
    if (latest && isSame(latest, before)) return;
    const held = this.#held.get(file);
    if (held) this.#store(held);
    this.#store(before);
  }

  record(file: string, before: Snapshot, after: Snapshot): void {
    const versions = this.#versions.get(file) ?? [];
    const latest = versions.at(-1);
    // A file tool and a command that run at once both report the same change.
    const isKnown = latest && isSame(latest, after) && versions.some((version) => isSame(version, before));
    if (isKnown || isSame(before, after)) return;
    this.keep(file, before);
    this.open().append({ file, before: versionOf(before), after: versionOf(after) });
    versions.push(versionOf(before), versionOf(after));
    this.#versions.set(file, versions);
    this.#heldBytes += after.bytes.length - (this.#held.get(file)?.bytes.length ?? 0);
    this.#held.set(file, after);
    if (this.#heldBytes > MAX_HELD_BYTES) this.#storeHeld();
  }

  rename(rename: Rename): void {
    this.#renamed.push(rename.from, rename.to);
    this.open().append(rename);
  }

  miss(file: string, reason: string): void {
    if (this.#missed.has(file)) return;
    this.#missed.add(file);
    this.open().append({ missed: file, reason });
  }

  open(): Archive {
    if (!this.#archive) {
      this.#archive = new Archive(this.#folder);
      this.#archive.append(this.header);
    }
    return this.#archive;
  }

  close(): void {
    try {
      this.#storeHeld();
    } finally {
      this.#archive?.close();
      this.#archive = undefined;
    }
  }

  #storeHeld(): void {
    for (const held of this.#held.values()) this.#store(held);
    this.#held.clear();
    this.#heldBytes = 0;
  }

  #store({ kind, hash, bytes }: Snapshot): void {
    if ((kind !== 'file' && kind !== 'link') || this.#stored.has(hash)) return;
    this.open().append({ hash, place: this.open().put(bytes) });
    this.#stored.add(hash);
  }
}

function versionOf({ kind, mode, hash }: Version): Version {
  return { kind, mode, hash };
}
