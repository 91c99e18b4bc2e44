import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { splitArguments } from '../../../src/host/plugin-host/runner/command-line.ts';
import { toJsonSchema } from '../../../src/lib/schema/json-schema.ts';
import { validate } from '../../../src/lib/schema/validate.ts';

test("zod's noise stays out of the prompt", () => {
  const schema = z.object({ count: z.int().default(1), at: z.email().optional(), $schema: z.string() });
  expect(() => toJsonSchema(schema)).toThrow('a field name is');
  expect(toJsonSchema(schema.omit({ $schema: true }))).toEqual({
    type: 'object',
    properties: { count: { type: 'integer', default: 1 }, at: { type: 'string', format: 'email' } },
  });
});

test.for([
  [{ type: 'array' }, 'must be an object'],
  [{ type: 'object', anyOf: [{ required: ['a'] }] }, 'anyOf: not allowed at the top level'],
  [{ type: 'object', properties: { a: { type: 'text' } } }, 'properties.a.type'],
  [{ type: 'object', properties: { a: { type: 'string', required: true } } }, 'properties.a.required'],
])('%j is refused', ([schema, cause]) => {
  expect(() => toJsonSchema(schema)).toThrow(cause);
});

test('a plain schema names each field that is wrong, once', async () => {
  const properties = {
    path: { type: 'string' },
    tags: { type: 'array', items: { enum: ['a'] } },
    size: { type: 'integer' },
  };
  const schema = { type: 'object', properties, required: ['path'], additionalProperties: false };

  expect(await validate(schema, { path: 'p' })).toEqual({ ok: true, input: { path: 'p' } });
  expect((await validate(schema, { file: 'p', tags: ['b'], size: '1' })).problem.split('; ')).toEqual([
    'does not have required property "path"',
    'tags.0: does not match any of ["a"]',
    'size: type "string" is invalid. Expected "integer"',
    'file: not an allowed field',
  ]);
});

test.for([
  ['backtracks for ever', { pattern: '^(a+)+$' }],
  ['refers to nothing', { $ref: '#/$defs/missing' }],
  ['refers to itself', { $ref: '#/properties/text' }],
])('a schema that %s fails the call, and not the host', async ([, text]) => {
  const result = await validate({ type: 'object', properties: { text } }, { text: `${'a'.repeat(50)}!` });
  expect(result).toEqual({ ok: false, problem: expect.stringContaining('could not check') });
});

test('a quoted word fills its field, and the last field gets the rest as typed', async () => {
  const command = { name: 'x', argsSchema: { properties: { first: {}, rest: {} } } };
  const word = fc.string().filter((text) => !text.includes('"'));
  const rest = fc.string({ minLength: 1 }).filter((text) => text === text.trim());
  await fc.assert(
    fc.property(word, rest, (first, last) => {
      expect(splitArguments(command, ` "${first}"  ${last}\n`)).toEqual({ first, rest: last });
    }),
    { seed: 1 },
  );
  expect(() => splitArguments({ name: 'x', argsSchema: {} }, 'extra')).toThrow('/x takes no arguments');
});
