import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { statOf } from '../../../lib/files/paths.ts';
import { slug } from '../../../lib/text/strings.ts';
import type { Workspace } from '../../../sdk/index.ts';

/** For one process. A log that has reached it is also moved to `<name>.log.old` when the next process starts. */
const MAX_BYTES = 2 ** 20;

/** Copies the start of what a plugin's process prints to its log, and drains the rest. */
export function keepLog(output: Readable, file: string): void {
  let written = 0;
  output.on('data', (chunk: Buffer) => {
    if (written >= MAX_BYTES) return;
    try {
      if (written === 0) makeRoom(file);
      const isLast = written + chunk.length >= MAX_BYTES;
      fs.appendFileSync(file, chunk, { mode: 0o600 });
      if (isLast) fs.appendFileSync(file, '\n[claw: this process has logged 1 MB, and the rest is dropped]\n');
    } catch {
      // A full disk costs the log, and not the call.
    }
    written += chunk.length;
  });
}

function makeRoom(file: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  if ((statOf(file)?.size ?? 0) >= MAX_BYTES) fs.renameSync(file, `${file}.old`);
}

export function logFileOf({ stateDir }: Workspace, plugin: string): string {
  return path.join(stateDir, 'logs/plugins', `${slug(plugin)}.log`);
}
