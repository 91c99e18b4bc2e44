import fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf } from '../../lib/errors.ts';
import { toLine } from './log-line.ts';
import { claimLog, releaseLog } from './log-lock.ts';

/** Appends lines to a log. Each is with the kernel when `append` returns, so a kill cannot lose it. */
export class LogWriter {
  readonly #file: string;
  #descriptor: number | undefined;
  #isClaimed: boolean;
  /** A crash or a full disk may have left half a line, which the next one must not join. */
  #mayBeTorn = false;

  constructor(file: string, isClaimed: boolean) {
    this.#file = file;
    this.#isClaimed = isClaimed;
  }

  append(records: readonly object[]): void {
    try {
      const descriptor = (this.#descriptor ??= this.#open());
      const lines = records.map(toLine).join('');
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

  #open(): number {
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    this.#isClaimed ||= claimLog(this.#file);
    this.#mayBeTorn = true;
    return fs.openSync(this.#file, 'a+', 0o600);
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    if (this.#isClaimed) releaseLog(this.#file);
    this.#descriptor = undefined;
    this.#isClaimed = false;
  }
}

function isTorn(descriptor: number): boolean {
  const { size } = fs.fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && fs.readSync(descriptor, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
}
