import fs from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../../../sdk/errors.ts';
import { statOf } from '../../../sdk/paths.ts';

const pin = z.object({
  /** What `update` asks npm for. */
  spec: z.string(),
  package: z.string(),
  version: z.string(),
  /** A hash of the tarball, or for git the commit. */
  integrity: z.string(),
  /** Of `packages`. It names the folder in the store. */
  digest: z.string().regex(/^[\da-f]+$/),
  /** As in npm's package-lock.json: the package and all that it depends on. Only an install parses it. */
  packages: z.unknown(),
});
const lock = z.object({ version: z.literal(1), plugins: z.record(z.string(), pin) });

export type Pin = z.infer<typeof pin>;

/** By the source in the config. */
export type Pins = Record<string, Pin>;

export function readPins(file: string): Pins {
  if (!statOf(file)?.isFile()) return {};
  try {
    return lock.parse(JSON.parse(new TextDecoder().decode(fs.readFileSync(file))), { jitless: true }).plugins;
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`${file} cannot be read: ${cause}\nRestore it, or delete it and run "claw plugins install".`, {
      cause: error,
    });
  }
}
