import fs from 'node:fs';
import path from 'node:path';
import type * as z from 'zod';
import { replaceFile } from './replace-file.ts';

/** Saves JSON in the state folder, for the owner alone and in one step. */
export function writeStateFile(stateDir: string, file: string, data: unknown): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, Buffer.from(`${JSON.stringify(data, undefined, 2)}\n`), stateDir, 0o600);
}

/** Undefined if the file is missing, damaged or of another version. */
export function readStateFile<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}
