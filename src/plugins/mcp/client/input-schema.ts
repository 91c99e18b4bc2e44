import * as z from 'zod';

const MAX_BYTES = 100_000;
const MAX_DEPTH = 64;

const typeName = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const each = <T extends z.ZodType>(shape: T, keywords: string): Record<string, z.ZodOptional<T>> =>
  Object.fromEntries(keywords.split(' ').map((keyword) => [keyword, shape.optional()]));

/** `true` and `false` are schemas too. A union would lose the path to the fault, which the message needs. */
const subschema: z.ZodType = z.lazy(() => z.preprocess((value) => (typeof value === 'boolean' ? {} : value), keywords));

/** The shape of each keyword in JSON Schema 2020-12. The API refuses a whole request over one that is wrong. */
const keywords = z.looseObject({
  type: z.union([typeName, z.array(typeName).min(1)], 'not a JSON Schema type').optional(),
  required: z.array(z.string()).optional(),
  enum: z.array(z.unknown()).optional(),
  examples: z.array(z.unknown()).optional(),
  ...each(z.string(), 'title description format pattern $ref'),
  ...each(z.boolean(), 'uniqueItems deprecated readOnly writeOnly'),
  ...each(z.number(), 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf'),
  ...each(z.number().min(0), 'minLength maxLength minItems maxItems minProperties maxProperties'),
  ...each(subschema, 'items contains additionalProperties propertyNames not if then else'),
  ...each(z.array(subschema).min(1), 'anyOf oneOf allOf prefixItems'),
  ...each(z.record(z.string(), subschema), 'properties patternProperties $defs definitions'),
});

const topLevel = z.looseObject({
  type: z.literal('object', 'must be "object"').optional(),
  properties: z.record(z.string().regex(/^[\w.-]{1,64}$/), z.unknown(), 'not a name that the API takes').optional(),
  ...each(z.never('the API does not take it at the top level'), 'anyOf oneOf allOf'),
});

function isDeeperThan(limit: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return limit === 0 || Object.values(value).some((child) => isDeeperThan(limit - 1, child));
}

/** Why the model cannot be given this input schema, if it cannot. */
export function schemaProblem(schema: unknown): string | undefined {
  if (isDeeperThan(MAX_DEPTH, schema)) return `it nests more than ${MAX_DEPTH} levels deep`;
  if (JSON.stringify(schema).length > MAX_BYTES) return `it is longer than ${MAX_BYTES} characters`;
  const issue = (keywords.safeParse(schema).error ?? topLevel.safeParse(schema).error)?.issues[0];
  return issue && [issue.path.join('.'), issue.message].filter(Boolean).join(': ');
}
