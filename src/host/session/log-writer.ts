import fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf } from '../../sdk/errors.ts';

/** Appends lines to a log. Each is with the kernel when `append` returns, so a kill cannot lose it. */
export class LogWriter {
  readonly #file: string;
  #descriptor: number | undefined;
  #isClaimed = false;
  /** A crash or a full disk may have left half a line, which the next one must not join. */
  #mayBeTorn = false;

  constructor(file: string) {
    this.#file = file;
  }

  append(records: readonly object[]): void {
    try {
      const descriptor = (this.#descriptor ??= this.#open());
      const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
      fs.writeFileSync(descriptor, this.#mayBeTorn && isTorn(descriptor) ? `\n${lines}` : lines);
      this.#mayBeTorn = false;
    } catch (error) {
      this.#mayBeTorn = true;
      const fix = codeOf(error) === 'ENOSPC' ? 'Free some disk space' : 'Set CLAW_CONFIG_HOME to a writable folder';
      throw new Error(`Cannot write the session log ${this.#file} (${messageOf(error)}). ${fix} and try again.`, {
        cause: error,
      });
    }
  }

  /** Marks the log as in use, until `close`. */
  claim(): void {
    try {
      fs.writeFileSync(lockOf(this.#file), String(process.pid), { mode: 0o600 });
      this.#isClaimed = true;
    } catch {
      // Where this fails, the log can still be read, and the first append says what is wrong.
    }
  }

  #open(): number {
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    this.claim();
    this.#mayBeTorn = true;
    return fs.openSync(this.#file, 'a+', 0o600);
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    if (this.#isClaimed) fs.rmSync(lockOf(this.#file), { force: true });
    this.#descriptor = undefined;
    this.#isClaimed = false;
  }
}

/** Whether a running claw writes to this log. Should two ever do so at once, each entry's parent keeps both valid. */
export function isInUse(file: string): boolean {
  try {
    const pid = Number(fs.readFileSync(lockOf(file), 'utf8'));
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function lockOf(file: string): string {
  return `${file}.lock`;
}

function isTorn(descriptor: number): boolean {
  const { size } = fs.fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && fs.readSync(descriptor, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
}
