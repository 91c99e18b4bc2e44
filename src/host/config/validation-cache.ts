import path from 'node:path';
import { crc32 } from 'node:zlib';
import { readSealed, writeSealed } from '../../lib/files/sealed-file.ts';
import { buildId } from '../../lib/installation.ts';

/** An input has one slot, which another may take from it, so the cache cannot grow past this. */
const SLOTS = 512;
/** Variables, servers, headers, plugin options and a URL's user may hold a secret, which is not copied to a second file. */
const MAY_BE_SECRET = /"(env|mcpServers|options|headers)":|:\/\/[^/"]*@/;

export interface ValidationCache<T> {
  /** What this very input gave before, if that is known. */
  known: T | undefined;
  remember(result: T): void;
}

/** Loading zod and building a schema takes a tenth of a start, so JSON that was valid before is not checked again. */
export function validationCache<T>(stateDir: string, kind: string, json: string): ValidationCache<T> {
  const key = `${buildId()} ${kind} ${json}`;
  const file = path.join(stateDir, 'cache/valid', String(crc32(key) % SLOTS));
  const cached = readSealed(file) as { key: string; result: T } | undefined;
  return {
    known: cached?.key === key ? cached.result : undefined,
    remember(result) {
      try {
        if (!MAY_BE_SECRET.test(json)) writeSealed(file, { key, result });
      } catch {
        // A read-only or full disk costs only speed.
      }
    },
  };
}
