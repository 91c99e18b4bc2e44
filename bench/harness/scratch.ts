import fs from 'node:fs';
import path from 'node:path';

const folders = new Set<string>();
process.on('exit', () => folders.forEach(removeScratch));

/** Not in `/tmp`, which is often in memory, and which a sandbox treats differently from a project's usual place. */
export function makeScratch(): string {
  const folder = fs.realpathSync(fs.mkdtempSync('/var/tmp/bench-'));
  folders.add(folder);
  return folder;
}

export function removeScratch(folder: string): void {
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  folders.delete(folder);
}

/** Writes text as it is and anything else as JSON, with the folders above it. Returns the file. */
export function writeFile(file: string, content: string | object): string {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}
