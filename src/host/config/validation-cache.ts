import path from 'node:path';
import { crc32 } from 'node:zlib';
import { readSealed, writeSealed } from '../../sdk/files/sealed-file.ts';
import type { JsonObject } from '../../sdk/index.ts';
import { buildId } from '../installation.ts';
import type { Validated } from './validate.ts';

/** A text has one slot, which another may take from it, so the cache cannot grow past this. */
const SLOTS = 512;
/** Variables, servers, plugin options and a URL's user may hold a secret, which is not copied to a second file. */
const MAY_BE_SECRET = /"(env|mcpServers|options)":|:\/\/[^/"]*@/;

/** Building the settings' schema takes a tenth of a start, so a text that was valid before is not checked again. */
export async function validateOnce(written: JsonObject, foreign: boolean, stateDir: string): Promise<Validated> {
  const key = JSON.stringify([buildId(), foreign, written]);
  const file = path.join(stateDir, 'cache/settings', String(crc32(key) % SLOTS));
  const cached = readSealed(file) as { key: string; validated: Validated } | undefined;
  if (cached?.key === key) return cached.validated;

  const validated = (await import('./validate.ts')).validate(written, foreign);
  try {
    if (!MAY_BE_SECRET.test(key) && validated.unknownKeys.length === 0) writeSealed(file, { key, validated });
  } catch {
    // A read-only or full disk costs only speed.
  }
  return validated;
}
