// A step is what one prompt, merge, undo or rewind changed. Each is an archive of its own.
import * as z from 'zod';
import { Archive, formatsIn, sliceSchema, recordsIn, type ArchiveSlice } from './archive.ts';
import { ABSENT, isSame, versionSchema, type FileSnapshot, type Version } from './snapshot.ts';

export const headerSchema = z.object({
  kind: z.enum(['prompt', 'merge', 'undo', 'rewind']),
  at: z.number(),
  conversationId: z.string(),
  promptId: z.string().optional(),
  /** The text of the prompt that it is, or that it went back over. For a merge, what was merged. */
  label: z.string(),
  /** Where the conversation stood before this step moved it. */
  position: z.string().optional(),
});
export type StepHeader = z.infer<typeof headerSchema>;

export function takesBack({ kind }: StepHeader): boolean {
  return kind === 'undo' || kind === 'rewind';
}

const originSchema = z.object({
  /** The command that ran when it came about. A file tool's change and an undo's have none. */
  command: z.object({ text: z.string(), startedAt: z.number(), isBackground: z.boolean().optional() }).optional(),
  /** That command does not name it, so someone else may have made it meanwhile. */
  isUnsure: z.boolean().optional(),
  /** That command was a test run or a job, so the person is as likely to have made it. */
  isIncidental: z.boolean().optional(),
  /** That command ran git, whose own record accounts for the change. */
  isCheckedOut: z.boolean().optional(),
  /** For a file in a git folder: the branch and commit that were checked out afterwards. */
  checkout: z.string().optional(),
  /** For a merge that wrote conflict markers: the hash of the file that it wrote them into. */
  markedOver: z.string().optional(),
});
export type StepOrigin = z.infer<typeof originSchema>;

const changeSchema = originSchema.extend({
  file: z.string(),
  before: versionSchema,
  after: versionSchema,
  at: z.number().default(0),
});
export type FileChange = z.infer<typeof changeSchema>;

/** Of something whose content is not captured. */
const renameSchema = z.object({ from: z.string(), to: z.string(), inode: z.number() });
export type Rename = z.infer<typeof renameSchema>;

/** An undo first saves all that it will do, then does it. `since` is when the oldest step that it takes back began. */
const progressSchema = z.object({
  state: z.enum(['saving', 'applying', 'done']),
  /** The process that is at it. */
  owner: z.string().optional(),
  since: z.number(),
});
export type Progress = z.infer<typeof progressSchema>;

const recordSchema = z.union([
  changeSchema,
  z.object({ hash: z.string(), place: sliceSchema }),
  renameSchema,
  z.object({ missed: z.string(), reason: z.string() }),
  z.object({ pushedAt: z.number() }),
  progressSchema,
  headerSchema,
]);

export interface UndoStep extends StepHeader {
  folder: string;
  changes: FileChange[];
  renames: Rename[];
  /** The paths that changed and were not captured, each with the reason. */
  missed: Map<string, string>;
  /** Where each version's bytes are, by its hash. */
  places: Map<string, { format: number; place: ArchiveSlice }>;
  /** When the last command that pushed had ended. */
  pushedAt?: number;
  progress?: Progress;
}

const MAX_HELD_BYTES = 32 * 2 ** 20;

/** Undefined if it is damaged, or is an undo that was stopped before it had changed anything. */
export function readStep(folder: string): UndoStep | undefined {
  let header: StepHeader | undefined;
  const body: Omit<UndoStep, keyof StepHeader> = {
    folder,
    changes: [],
    renames: [],
    missed: new Map(),
    places: new Map(),
  };
  for (const format of formatsIn(folder)) {
    for (const record of recordsIn(folder, format, recordSchema)) {
      if (!record) continue;
      if ('file' in record) body.changes.push(record);
      else if ('inode' in record) body.renames.push(record);
      else if ('place' in record) body.places.set(record.hash, { format, place: record.place });
      else if ('missed' in record) body.missed.set(record.missed, record.reason);
      else if ('pushedAt' in record) body.pushedAt = record.pushedAt;
      else if ('state' in record) body.progress = record;
      else header = record;
    }
  }
  // An undo changes a file once. A second record is from the attempt that finished it, or withdraws the first.
  if (body.progress) {
    const latest = new Map(body.changes.map((change) => [change.file, change]));
    body.changes = [...latest.values()].filter(({ before, after }) => !isSame(before, after));
  }
  return header && body.progress?.state !== 'saving' ? { ...header, ...body } : undefined;
}

/** Writes a step, from its first record on. Of a run of changes to one file it keeps only the first and last bytes. */
export class StepWriter {
  readonly header: StepHeader;
  readonly folder: string;
  #archive: Archive | undefined;
  readonly #stored = new Set<string>();
  readonly #missed = new Set<string>();
  readonly #renamed: string[] = [];
  readonly #latest = new Map<string, Version>();
  readonly #first = new Map<string, Version>();
  /** For the files whose latest change is in doubt: how much. */
  readonly #doubts = new Map<string, 'incidental' | 'unsure'>();
  /** The bytes of the latest versions, until no further change can follow. */
  readonly #held = new Map<string, FileSnapshot>();
  #heldBytes = 0;

  constructor(folder: string, header: StepHeader) {
    this.folder = folder;
    this.header = header;
  }

  get isWritten(): boolean {
    return this.#archive !== undefined;
  }

  files(): string[] {
    return [...this.#latest.keys(), ...this.#renamed];
  }

  /** The files and links that are no longer as the step found them, unless their changes were all incidental. */
  changedFiles(): string[] {
    const changed = [...this.#latest].filter(([file, after]) => {
      const before = this.#first.get(file) ?? after;
      return !isSame(before, after) && [before, after].some(({ kind }) => kind === 'file' || kind === 'link');
    });
    return [...new Set([...changed.map(([file]) => file), ...this.#renamed])];
  }

  /** Saves the bytes that a change is about to replace, unless this step made them itself. */
  keep(file: string, before: FileSnapshot): void {
    const latest = this.#latest.get(file);
    if (latest && isSame(latest, before)) return;
    const held = this.#held.get(file);
    if (held) this.#store(held);
    this.#store(before);
  }

  record(file: string, before: FileSnapshot, after: FileSnapshot, origin?: StepOrigin): void {
    if (isSame(before, after)) return;
    this.keep(file, before);
    const isIncidental = origin?.isIncidental === true;
    const doubt = isIncidental ? 'incidental' : origin?.isUnsure ? 'unsure' : undefined;
    // An undo may take back the changes on one side of this version and leave those on the other.
    if (doubt !== this.#doubts.get(file)) this.#store(before);
    if (doubt) this.#doubts.set(file, doubt);
    else this.#doubts.delete(file);
    this.#open().append({ file, before: versionOf(before), after: versionOf(after), at: Date.now(), ...origin });
    if (!isIncidental && !this.#first.has(file)) this.#first.set(file, versionOf(before));
    this.#latest.set(file, versionOf(after));
    this.#heldBytes += after.bytes.length - (this.#held.get(file)?.bytes.length ?? 0);
    this.#held.set(file, after);
    if (this.#heldBytes > MAX_HELD_BYTES) this.#storeHeld();
  }

  /** Says that an undo did not make a change that it had recorded. */
  withdraw(file: string): void {
    this.#open().append({ file, before: versionOf(ABSENT), after: versionOf(ABSENT), at: Date.now() });
  }

  rename(rename: Rename): void {
    this.#renamed.push(rename.from, rename.to);
    this.#open().append(rename);
  }

  miss(file: string, reason: string): void {
    if (this.#missed.has(file)) return;
    this.#missed.add(file);
    this.#open().append({ missed: file, reason });
  }

  notePush(): void {
    this.#open().append({ pushedAt: Date.now() });
  }

  /** Puts all that was recorded on the disk. */
  flush(): void {
    this.#storeHeld();
    this.#open().flush();
  }

  setProgress(progress: Progress): void {
    if (progress.state === 'applying') this.flush();
    else this.#storeHeld();
    this.#open().append(progress);
  }

  /** Drops the bytes that could not be written, so that `close` does not try again. */
  abandon(): void {
    this.#held.clear();
  }

  close(): void {
    try {
      this.#storeHeld();
    } finally {
      this.#archive?.close();
      this.#archive = undefined;
    }
  }

  #open(): Archive {
    if (!this.#archive) {
      this.#archive = new Archive(this.folder);
      this.#archive.append(this.header);
    }
    return this.#archive;
  }

  #storeHeld(): void {
    for (const held of this.#held.values()) this.#store(held);
    this.#held.clear();
    this.#heldBytes = 0;
  }

  #store({ kind, hash, bytes }: FileSnapshot): void {
    if ((kind !== 'file' && kind !== 'link') || this.#stored.has(hash)) return;
    this.#open().append({ hash, place: this.#open().put(bytes) });
    this.#stored.add(hash);
  }
}

function versionOf({ kind, mode, hash }: Version): Version {
  return { kind, mode, hash };
}
