import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../lib/errors.ts';
import { readText } from '../../lib/files/disk.ts';
import { foldersDownTo, statOf } from '../../lib/files/paths.ts';
import { isObject } from '../../lib/json.ts';
import type { JsonObject } from '../../sdk/index.ts';
import { checkSize, parseJson } from './data-file.ts';
import { startCache } from './start-cache.ts';

/** By path. */
type FileStamps = Record<string, string>;

/** A file's times move in steps, so one that has just changed may change again and keep its stamp. */
const CLOCK_STEP_MS = 20;

function stampOf(stats: fs.Stats | undefined): string {
  return stats === undefined ? '' : `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

/** What `read` gives, or what it gave before if none of the files that it looked at has changed. */
export async function cachedUntilChanged<T>(
  stateDir: string,
  kind: string,
  input: string,
  read: (files: TrackedFiles) => Promise<T>,
): Promise<T> {
  const cache = startCache<{ stamps: FileStamps; result: T }>(stateDir, kind, input);
  const isCurrent = ([file, stamp]: [string, string]): boolean => stampOf(statOf(file)) === stamp;
  if (cache.known && Object.entries(cache.known.stamps).every(isCurrent)) return cache.known.result;
  const files = new TrackedFiles();
  const result = await read(files);
  if (files.isSettled) cache.remember({ stamps: files.stamps, result });
  return result;
}

/** Reads files, and notes all that it looked at, so that a later start can tell cheaply that nothing has changed. */
export class TrackedFiles {
  readonly stamps: FileStamps = {};
  /** Whether the stamps can be relied on. */
  isSettled = true;

  stat(file: string): fs.Stats | undefined {
    const stats = statOf(file);
    this.stamps[file] ??= stampOf(stats);
    if (stats !== undefined && Date.now() - stats.ctimeMs < CLOCK_STEP_MS) this.isSettled = false;
    return stats;
  }

  /** Whether something is there. A folder's stamp covers all the names in it, so that few stamps are needed. */
  exists(file: string): boolean {
    const stats = statOf(file);
    this.stat(stats?.isFile() ? file : (foldersDownTo(path.dirname(file)).findLast(statOf) ?? file));
    return stats !== undefined;
  }

  /** Undefined if there is no such file. An error starts with `name`. */
  async json(file: string, name: string, maxMegabytes?: number): Promise<JsonObject | undefined> {
    if (!this.stat(file)?.isFile()) return undefined;
    try {
      const data = (await parseJson(readText(file, maxMegabytes))) ?? {};
      if (!isObject(data)) throw new Error('it must hold a JSON object.');
      checkSize(data, maxMegabytes);
      return data;
    } catch (error) {
      throw new Error(`${name}: ${messageOf(error)}`, { cause: error });
    }
  }
}
