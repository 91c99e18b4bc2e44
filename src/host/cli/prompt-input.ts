import fs from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../../lib/errors.ts';
import type { JsonObject } from '../../sdk/index.ts';
import { tell } from '../frontends/headless/output.ts';
import { isStdinPiped, readStdin } from '../frontends/headless/stdin.ts';
import type { Prompt } from '../session/contract.ts';
import { UsageError } from './usage-error.ts';

/** The prompt from the command line, with piped input as its context or in its place. */
export async function promptFrom(text: string, waitForStdin: boolean): Promise<Prompt> {
  // A lone dash is the usual name for stdin.
  const hasText = !['', '-'].includes(text.trim());
  const piped = isStdinPiped() ? await readStdin(waitForStdin || !hasText, tell) : '';
  if (piped.trim() === '') {
    if (hasText) return { text };
    throw new UsageError('There is no prompt. Give one, as in: claw -p "fix the failing test"');
  }
  return hasText ? { text, blocks: [{ type: 'text', text: `<stdin>\n${piped}\n</stdin>` }] } : { text: piped };
}

/** The value of `--json-schema`: JSON, or the name of a file that holds it. */
export function readSchema(value: string | undefined): JsonObject | undefined {
  if (value === undefined) return undefined;
  try {
    const text = value.trimStart().startsWith('{') ? value : new TextDecoder().decode(fs.readFileSync(value));
    return z.record(z.string(), z.json()).parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it is not an object' : messageOf(error);
    throw new UsageError(`--json-schema takes a JSON object, or a file that holds one: ${cause}`);
  }
}
