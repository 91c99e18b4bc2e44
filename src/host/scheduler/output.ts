import fs from 'node:fs';
import path from 'node:path';
import { randomId } from '../../lib/random-id.ts';
import type { Condense, OutputCollector } from '../../sdk/index.ts';

export const DEFAULT_OUTPUT_CHARS = 30_000;
const MAX_FILE_BYTES = 32 * 2 ** 20;
const MAX_FOLDER_BYTES = 256 * 2 ** 20;
const MAX_FILES = 1000;
/** The shares of the limit that are shown. The rest is room for the line between them and for a tool's own last line. */
const HEAD_SHARE = 0.35;
const TAIL_SHARE = 0.55;
/** Shorter output costs less than the request that it would take to see what was left out. */
export const MIN_CONDENSED_CHARS = 1500;

/** The one place where output is bounded. Memory stays level however much is written. */
export class BoundedOutput implements OutputCollector {
  readonly #dir: string;
  readonly #limit: number;
  /** Everything while it is within the limit, and after that the latest chunks. */
  #chunks: Buffer[] = [];
  #heldBytes = 0;
  #totalBytes = 0;
  #overflow: { head: Buffer; file: OverflowFile } | undefined;

  constructor(dir: string, limit: number = DEFAULT_OUTPUT_CHARS) {
    this.#dir = dir;
    this.#limit = limit;
  }

  write(chunk: Uint8Array | string): void {
    const bytes = Buffer.from(chunk);
    this.#chunks.push(bytes);
    this.#heldBytes += bytes.length;
    this.#totalBytes += bytes.length;
    if (this.#overflow !== undefined) this.#overflow.file.write(bytes);
    else if (this.#totalBytes > this.#limit) {
      const all = Buffer.concat(this.#chunks);
      this.#overflow = {
        head: Buffer.from(all.subarray(0, this.#limit * HEAD_SHARE)),
        file: new OverflowFile(this.#dir),
      };
      this.#overflow.file.write(all);
    }
    if (this.#heldBytes > 2 * this.#limit) {
      const tail = bytes.length >= this.#limit ? bytes : Buffer.concat(this.#chunks);
      this.#chunks = [tail.subarray(-this.#limit)];
      this.#heldBytes = this.#limit;
    }
  }

  /** Whether what is written next may be kept, other than in the tail. */
  get isSaving(): boolean {
    return this.#overflow?.file.isWhole ?? true;
  }

  /** Counts bytes that need not be written, once nothing more is saved. */
  skip(bytes: number): void {
    this.#totalBytes += bytes;
    this.#chunks = [];
    this.#heldBytes = 0;
  }

  finish(condense?: Condense): string {
    const held = Buffer.concat(this.#chunks);
    const whole = this.#overflow === undefined ? held.toString() : condense && this.#overflow.file.readWhole();
    const condensed = whole && condense?.(whole, this.#limit);
    if (condensed) {
      const file = this.#overflow?.file ?? new OverflowFile(this.#dir);
      if (this.#overflow === undefined) file.write(held);
      const place = file.close();
      // What cannot be had from the file is not left out.
      if (file.isWhole) return `${condensed.text}\n[${condensed.leftOut} ${place}]`;
    }
    if (this.#overflow === undefined) return held.toString();
    const { head, file } = this.#overflow;
    const tail = held.subarray(-Math.floor(this.#limit * TAIL_SHARE));
    const gap = `[${this.#totalBytes - head.length - tail.length} of ${this.#totalBytes} bytes left out. ${file.close()}]`;
    // A cut through a character decodes as a replacement mark.
    return `${head.toString().replace(/\uFFFD$/, '')}\n${gap}\n${tail.toString().replace(/^\uFFFD{1,3}/, '')}`;
  }
}

export function saveOutput(bytes: Buffer, dir: string): string {
  const file = new OverflowFile(dir, 'bin');
  file.write(bytes);
  return file.close();
}

/** Long output on disk. A failure to keep it does not fail the call. */
class OverflowFile {
  isWhole = true;
  readonly #path: string;
  #descriptor: number | undefined;
  #bytes = 0;

  constructor(dir: string, extension = 'txt') {
    this.#path = path.join(dir, `${Date.now().toString(36)}-${randomId()}.${extension}`);
    try {
      fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
      removeOldest(dir);
      this.#descriptor = fs.openSync(this.#path, 'wx', 0o600);
    } catch {
      this.isWhole = false;
    }
  }

  write(bytes: Buffer): void {
    if (!this.isWhole || this.#descriptor === undefined) return;
    const kept = bytes.subarray(0, MAX_FILE_BYTES - this.#bytes);
    try {
      fs.writeFileSync(this.#descriptor, kept);
      this.#bytes += kept.length;
      this.isWhole = kept.length === bytes.length;
    } catch {
      this.isWhole = false;
    }
  }

  readWhole(): string | undefined {
    try {
      return this.isWhole ? fs.readFileSync(this.#path, 'utf8') : undefined;
    } catch {
      return undefined;
    }
  }

  /** Returns what to tell the model about the file. */
  close(): string {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
    if (this.#bytes === 0) return 'It could not be saved to disk.';
    return `${this.isWhole ? 'All of it is' : `The first ${this.#bytes} are`} in ${this.#path} to read or search.`;
  }
}

function removeOldest(dir: string): void {
  let bytes = 0;
  // Names start with the time.
  for (const [index, name] of fs.readdirSync(dir).sort().reverse().entries()) {
    const file = path.join(dir, name);
    bytes += fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (bytes > MAX_FOLDER_BYTES || index >= MAX_FILES) fs.rmSync(file, { force: true });
  }
}
