import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { ifPresent } from '../../../sdk/files/disk.ts';

/** Where some bytes lie in an archive: their offset, length and checksum. */
export const placeSchema = z.tuple([z.number(), z.number(), z.number()]);
export type Place = z.infer<typeof placeSchema>;

const [RECORDS, DATA] = ['records-v1', 'data-v1'];

/** A folder with two files that only grow: JSON records, and the bytes that they point to. It has one writer. */
export class Archive {
  readonly folder: string;
  readonly #records: number;
  readonly #data: number;
  #size: number;

  constructor(folder: string) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.folder = folder;
    this.#records = fs.openSync(path.join(folder, RECORDS), 'a', 0o600);
    this.#data = fs.openSync(path.join(folder, DATA), 'a+', 0o600);
    this.#size = fs.fstatSync(this.#data).size;
  }

  get size(): number {
    return this.#size;
  }

  /** The line break comes first, so that a record cut short by a kill does not spoil the next. */
  append(record: object): void {
    fs.writeFileSync(this.#records, `\n${JSON.stringify(record)}`);
  }

  put(bytes: Buffer): Place {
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
  get([offset, length, checksum]: Place): Buffer | undefined {
    const bytes = Buffer.allocUnsafe(length);
    return fs.readSync(this.#data, bytes, 0, length, offset) === length && crc32(bytes) === checksum
      ? bytes
      : undefined;
  }

  /** Shows that the writer is still alive. */
  touch(): void {
    fs.utimes(path.join(this.folder, RECORDS), new Date(), new Date(), () => {});
  }

  close(): void {
    fs.closeSync(this.#records);
    fs.closeSync(this.#data);
  }
}

/** An archive's records, with undefined for each that is damaged. */
export function* recordsIn<T>(folder: string, schema: z.ZodType<T>): Generator<T | undefined> {
  const lines = ifPresent(() => fs.readFileSync(path.join(folder, RECORDS), 'utf8'))?.split('\n') ?? [];
  for (const line of lines.slice(1)) yield parsed(line, schema);
}

function parsed<T>(line: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

export function statsOf(folder: string): { bytes: number; writtenAt: number } {
  const [records, data] = [RECORDS, DATA].map((name) => ifPresent(() => fs.statSync(path.join(folder, name))));
  return { bytes: (records?.size ?? 0) + (data?.size ?? 0), writtenAt: records?.mtimeMs ?? 0 };
}
