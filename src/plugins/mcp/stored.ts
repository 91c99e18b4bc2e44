import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Workspace } from '../../sdk/index.ts';
import { digest } from './names.ts';

const VERSION = 1;

export interface Stored<T> {
  /** Undefined if the file is missing or unreadable: what it held can be fetched again. */
  read(): Promise<T | undefined>;
  write(value: T): Promise<void>;
  remove(): Promise<void>;
}

/** A value in the `mcp` state folder, which no tool can read. The key may hold secrets, so only its digest is kept. */
export function stored<T>(workspace: Workspace, kind: string, key: string, schema: z.ZodType<T>): Stored<T> {
  const file = path.join(workspace.stateDir, 'mcp', kind, `${digest(key, 32)}.json`);
  const format = z.object({ version: z.literal(VERSION), value: schema });
  return {
    async read() {
      try {
        return format.parse(JSON.parse(await fs.readFile(file, 'utf8'))).value;
      } catch {
        return undefined;
      }
    },
    async write(value) {
      const draft = `${file}.${crypto.randomUUID()}`;
      await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
      await fs.writeFile(draft, JSON.stringify({ version: VERSION, value }), { mode: 0o600 });
      await fs.rename(draft, file);
    },
    remove: () => fs.rm(file, { force: true }),
  };
}
