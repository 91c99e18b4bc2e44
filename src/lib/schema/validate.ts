import type * as z from 'zod';
import { firstOf } from '../text/strings.ts';
import { messageOf } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import type { Schema, StandardSchema } from './types.ts';

export type Validation = { ok: true; input: JsonObject } | { ok: false; problem: string };
export type ZodSchema = StandardSchema & Pick<z.ZodType, '~standard'>;

const MAX_PROBLEMS = 8;

export function isPlainSchema(schema: Schema): schema is JsonObject {
  return !('~standard' in schema);
}

export function describeIssue({ path, message }: { path?: readonly unknown[] | undefined; message: string }): string {
  const reason = message.replace(/^Invalid input: /, '').replace(/^(expected .*), received undefined$/, 'missing, $1');
  return path?.length ? `${path.map(String).join('.')}: ${reason}` : reason;
}

/** Checks an input, and applies a zod schema's defaults and transforms. */
export async function validate(schema: Schema, input: JsonObject): Promise<Validation> {
  try {
    if (isPlainSchema(schema)) {
      const problems = (await import('./schema-problems.ts')).schemaProblems(schema, input);
      return problems.length === 0 ? { ok: true, input } : failure(problems);
    }
    const result = await (schema as ZodSchema)['~standard'].validate(input);
    return result.issues ? failure(result.issues.map(describeIssue)) : { ok: true, input: result.value as JsonObject };
  } catch (error) {
    return failure([`the schema could not check this input: ${messageOf(error)}`]);
  }
}

function failure(problems: string[]): Validation {
  return { ok: false, problem: firstOf(problems, MAX_PROBLEMS).join('; ') };
}
