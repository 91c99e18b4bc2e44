import * as z from 'zod';
import type { JsonObject } from '../json.ts';
import { once } from '../once.ts';
import type { Schema } from '../schema.ts';
import { describeIssue, isPlainSchema, type ZodSchema } from './validate.ts';

/** What the API takes as a tool's input schema. */
export const apiSchema = once((): z.ZodType => {
  const typeName = z.enum(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
  const subschema: z.ZodType = z.preprocess(
    (value) => (typeof value === 'boolean' ? {} : value),
    z.lazy(() => keywords),
  );
  const [list, map] = [z.array(subschema), z.record(z.string(), subschema)];
  const keywords = z
    .looseObject({
      type: z.union([typeName, z.array(typeName)], 'not a JSON Schema type'),
      required: z.array(z.string()),
      enum: z.array(z.unknown()),
      description: z.string(),
      exclusiveMinimum: z.number(),
      exclusiveMaximum: z.number(),
      items: subschema,
      additionalProperties: subschema,
      properties: map,
      $defs: map,
      anyOf: list,
      oneOf: list,
      allOf: list,
    })
    .partial();
  const notAtTop = z.never('not allowed at the top level').optional();
  const fieldName = z.string().regex(/^[\w.-]{1,64}$/);
  return keywords.extend({
    type: z.literal('object', 'the top level must be an object'),
    properties: z
      .record(fieldName, subschema, {
        error: ({ code }) =>
          code === 'invalid_key' ? 'a field name is 1 to 64 letters, digits, _, . or -' : undefined,
      })
      .optional(),
    anyOf: notAtTop,
    oneOf: notAtTop,
    allOf: notAtTop,
  });
});

/** The schema as the model sees it. It throws if the API would refuse it, since that would fail every request. */
export function toJsonSchema(schema: Schema): JsonObject {
  const { $schema: _dialect, ...json } = isPlainSchema(schema) ? schema : fromZod(schema as ZodSchema);
  const { error } = apiSchema().safeParse(json, { jitless: true });
  if (error !== undefined) throw new Error(error.issues.map(describeIssue).join('; '));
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
