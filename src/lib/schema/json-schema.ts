import type * as z from 'zod';
import type { JsonObject } from '../json.ts';
import { schemaProblem } from './api-schema.ts';
import type { Schema } from './types.ts';
import { isPlainSchema, type ZodSchema } from './validate.ts';

/** The schema as the model sees it. It throws if the API would refuse it, since that would fail every request. */
export function toJsonSchema(schema: Schema): JsonObject {
  const { $schema: _dialect, ...json } = isPlainSchema(schema) ? schema : fromZod(schema as ZodSchema);
  const problem = schemaProblem(json);
  if (problem !== undefined) throw new Error(problem);
  return json;
}

function fromZod(schema: ZodSchema): JsonObject {
  if (!('jsonSchema' in schema['~standard'])) throw new Error('use zod 4.2 or later, or a plain JSON Schema');
  const libraryOptions = { unrepresentable: 'any', override: dropNoise };
  return schema['~standard'].jsonSchema.input({ target: 'draft-2020-12', libraryOptions }) as JsonObject;
}

/** Drops what zod adds that costs tokens in every request and tells the model nothing. */
function dropNoise({ jsonSchema: node }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
  if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
  if (node.format !== undefined) delete node.pattern;
  if (JSON.stringify(node.propertyNames) === '{"type":"string"}') delete node.propertyNames;
  if (JSON.stringify(node.additionalProperties) === '{}') delete node.additionalProperties;
}
