import fs from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../errors.ts';

/** Checks outside JSON against a schema. An error has `complaint` as its first line, and then the cause. */
export function parseJsonAs<T>(schema: z.ZodType<T>, read: () => string, complaint: string): T {
  try {
    return schema.parse(JSON.parse(read()));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`${complaint}\n${cause}`, { cause: error });
  }
}

export function readJsonAs<T>(schema: z.ZodType<T>, file: string, complaint: string): T {
  return parseJsonAs(schema, () => new TextDecoder().decode(fs.readFileSync(file)), complaint);
}
