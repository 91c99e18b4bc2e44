import fs from 'node:fs';
import path from 'node:path';

let count = 0;

/** Replaces a file in one step, so that no reader and no crash sees half of it. */
export function replaceFile(file: string, text: string, mode = 0o600): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: mode & 0o044 ? 0o755 : 0o700 });
  const draft = `${file}.${process.pid}-${count++}.tmp`;
  try {
    fs.writeFileSync(draft, text, { mode, flag: 'wx', flush: true });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
