import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../../sdk/files/replace-file.ts';
import type { Json } from '../../sdk/index.ts';

/** Saves JSON in the state folder, for the owner alone and in one step. */
export function writeStateFile(stateDir: string, file: string, data: Json): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, Buffer.from(`${JSON.stringify(data, undefined, 2)}\n`), stateDir, 0o600);
}
