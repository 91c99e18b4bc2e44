import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { ifPresent, namesIn } from '../../../lib/files/disk.ts';

/** Where some bytes lie in an archive: their offset, length and checksum. */
export const sliceSchema = z.tuple([z.number(), z.number(), z.number()]);
export type ArchiveSlice = z.infer<typeof sliceSchema>;

/** The format is in the files' names, so a claw never reads one that is newer than itself. */
export const FORMAT = 2;
const READABLE_FORMATS: number[] = [1, FORMAT];

const recordsFile = (folder: string, format: number): string => path.join(folder, `records-v${format}`);
const dataFile = (folder: string, format: number): string => path.join(folder, `data-v${format}`);

/** A folder with two files that only grow: JSON records, and the bytes that they point to. It has one writer. */
export class Archive {
  readonly folder: string;
  readonly format: number;
  readonly #records: number;
  readonly #data: number;
  #size: number;

  constructor(folder: string, format: number = FORMAT) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.folder = folder;
    this.format = format;
    this.#records = fs.openSync(recordsFile(folder, format), 'a', 0o600);
    this.#data = fs.openSync(dataFile(folder, format), 'a+', 0o600);
    this.#size = fs.fstatSync(this.#data).size;
  }

  get size(): number {
    return this.#size;
  }

  /** The line break comes first, so that a record cut short by a kill does not spoil the next. */
  append(record: object): void {
    fs.writeFileSync(this.#records, `\n${JSON.stringify(record)}`);
  }

  put(bytes: Buffer): ArchiveSlice {
    const offset = this.#size;
    try {
      fs.writeFileSync(this.#data, bytes);
    } catch (error) {
      fs.ftruncateSync(this.#data, offset);
      throw error;
    }
    this.#size += bytes.length;
    return [offset, bytes.length, crc32(bytes)];
  }

  /** Undefined if the bytes did not reach the disk intact. */
  get([offset, length, checksum]: ArchiveSlice): Buffer | undefined {
    const bytes = Buffer.allocUnsafe(length);
    return fs.readSync(this.#data, bytes, 0, length, offset) === length && crc32(bytes) === checksum
      ? bytes
      : undefined;
  }

  flush(): void {
    fs.fdatasyncSync(this.#data);
    fs.fdatasyncSync(this.#records);
  }

  /** Shows that the writer is still alive. */
  touch(): void {
    fs.utimes(recordsFile(this.folder, this.format), new Date(), new Date(), () => {});
  }

  close(): void {
    fs.closeSync(this.#records);
    fs.closeSync(this.#data);
  }
}

/** An archive's records, with undefined for each that is damaged. */
export function* recordsIn<T>(folder: string, format: number, schema: z.ZodType<T>): Generator<T | undefined> {
  const lines = ifPresent(() => fs.readFileSync(recordsFile(folder, format), 'utf8'))?.split('\n') ?? [];
  for (const line of lines.slice(1)) yield parsed(line, schema);
}

function parsed<T>(line: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** The formats of the archives in a folder, oldest first. */
export function formatsIn(folder: string): number[] {
  return READABLE_FORMATS.filter((format) => fs.existsSync(recordsFile(folder, format)));
}

export function statsOf(folder: string): { bytes: number; writtenAt: number } {
  const files = namesIn(folder).flatMap((name) => ifPresent(() => fs.statSync(path.join(folder, name))) ?? []);
  return {
    bytes: files.reduce((sum, { size }) => sum + size, 0),
    writtenAt: Math.max(0, ...files.map(({ mtimeMs }) => mtimeMs)),
  };
}
