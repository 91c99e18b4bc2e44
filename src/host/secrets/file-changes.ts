import fs from 'node:fs';
import { decode } from '../../lib/files/file-text.ts';
import { statOf } from '../../lib/files/paths.ts';

/** Within this time of a change, another could leave the same time stamp. */
const SETTLED_AFTER_MS = 20;

/** Remembers which version of each file or folder has been looked at. */
export class FileChanges {
  readonly #changedAt = new Map<string, number>();

  hasChanged(file: string, stats: fs.Stats | undefined = statOf(file)): boolean {
    if (stats === undefined || this.#changedAt.get(file) === stats.ctimeMs) return false;
    if (Date.now() - stats.ctimeMs > SETTLED_AFTER_MS) this.#changedAt.set(file, stats.ctimeMs);
    return true;
  }

  /** The text of a file that is new or has changed, and otherwise none. */
  newText(file: string, maxBytes: number): string {
    const stats = statOf(file);
    if (!stats?.isFile() || stats.size > maxBytes || !this.hasChanged(file, stats)) return '';
    try {
      return decode(fs.readFileSync(file));
    } catch {
      // What claw may not read, its tools cannot show either.
      return '';
    }
  }
}
