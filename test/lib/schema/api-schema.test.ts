import { expect, test } from 'vitest';
import * as z from 'zod';
import { schemaProblem } from '../../../src/lib/schema/api-schema.ts';

const object = (properties: object) => ({ type: 'object', properties });

test('takes what schema libraries write', () => {
  const tree = z.object({
    name: z.string().min(1).describe('A name'),
    kind: z.enum(['a', 'b']).nullable().default('a'),
    pair: z.tuple([z.int().positive(), z.any()]),
    labels: z.record(z.string(), z.union([z.string(), z.boolean()])),
    get children() {
      return z.array(tree);
    },
  });
  expect(schemaProblem(z.toJSONSchema(tree))).toBeUndefined();
  expect(schemaProblem(object({ type: true, required: { type: ['string', 'null'] } }))).toBeUndefined();
});

test.each([
  ['text', 'expected object'],
  [{ type: 'array' }, 'type: the top level must be an object'],
  [{ anyOf: [object({})] }, 'anyOf: not allowed at the top level'],
  [object({ 'a b': {} }), 'properties.a b: a field name is'],
  [object({ list: { items: { type: 'int' } } }), 'properties.list.items.type: not a JSON Schema type'],
  [object({ n: { exclusiveMinimum: true } }), 'properties.n.exclusiveMinimum'],
])('refuses %j', (schema, problem) => {
  expect(schemaProblem(schema)).toContain(problem);
});

test('refuses what is too deep or too long', () => {
  expect(schemaProblem(JSON.parse(`${'{"not":'.repeat(50_000)}{}${'}'.repeat(50_000)}`))).toContain('levels deep');
  expect(schemaProblem({ description: 'x'.repeat(200_000) })).toContain('longer than');
});
