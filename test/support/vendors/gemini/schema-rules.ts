import * as z from 'zod';
import { isObject, type JsonObject } from '../../../../src/lib/json.ts';
import { childrenOf, jsonObject, propertyNames, requiredNames, resolveRef, subschemas } from '../json-schema.ts';
import { parsePayload, refuse } from './errors.ts';

const count = z.union([z.int(), z.string()]);
const openApiNode = z
  .strictObject({
    type: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'])),
    anyOf: z.array(jsonObject),
    items: jsonObject,
    properties: z.record(z.string(), jsonObject),
    required: z.array(z.string()),
    propertyOrdering: z.array(z.string()),
    enum: z.array(z.string().min(1)),
    nullable: z.boolean(),
    default: z.unknown(),
    example: z.unknown(),
    title: z.string(),
    description: z.string(),
    format: z.string(),
    pattern: z.string(),
    minimum: z.number(),
    maximum: z.number(),
    minItems: count,
    maxItems: count,
    minLength: count,
    maxLength: count,
    minProperties: count,
    maxProperties: count,
  })
  .partial();

/** `parameters` takes a small part of OpenAPI 3.0. */
export function checkOpenApiSchema(root: JsonObject, at: string): void {
  for (const { schema, path } of subschemas(root)) {
    const place = [at, ...path].join('.');
    const { type, items, anyOf, enum: values } = parsePayload(openApiNode, schema, place);
    const fail = (problem: string) => refuse(`* GenerateContentRequest.${place}.${problem}`);
    if (type === undefined && anyOf === undefined) fail('type: must be specified');
    if (type === 'array' && items === undefined) fail('items: missing field.');
    if (values !== undefined && type !== 'string') fail('enum: only allowed for STRING type');
    if (type === 'object' && propertyNames(schema).length === 0)
      fail('properties: should be non-empty for OBJECT type');
    const undeclared = undeclaredName(schema);
    if (undeclared !== undefined)
      fail(`required[${requiredNames(schema).indexOf(undeclared)}]: property is not defined`);
  }
}

/** `parametersJsonSchema` takes JSON Schema 2020-12, with few exceptions. */
export function checkJsonSchema(root: JsonObject, at: string): void {
  if (root.type !== 'object') refuse(`* GenerateContentRequest.${at}: the schema must describe an object.`);
  for (const { schema, path } of subschemas(root)) {
    const place = path.join('.') || 'top-level';
    if (Array.isArray(schema.items)) refuse(`schema at ${place}.items must be a boolean or an object`);
    for (const bound of ['exclusiveMinimum', 'exclusiveMaximum']) {
      if (typeof schema[bound] === 'boolean') refuse(`value at ${place}.${bound} must be a number`);
    }
    const undeclared = undeclaredName(schema);
    if (undeclared !== undefined) refuse(`schema at ${place} requires unspecified property '${undeclared}'`);
    if (typeof schema.$ref !== 'string') continue;
    const target = resolveRef(root, schema.$ref);
    if (target === undefined) refuse(`reference to undefined schema at ${place}`);
    if (isObject(target) && requiredSchemas(target, root).has(schema)) {
      refuse(
        `ref loops are only supported if they include optional or nullable property values, or a potentially-zero-length array items, but a ref loop of required fields was found at ${place}`,
      );
    }
  }
}

function undeclaredName(schema: JsonObject): string | undefined {
  return requiredNames(schema).find((name) => !propertyNames(schema).includes(name));
}

/** The schemas that can be reached from `start` without an optional property or a list that may be empty. */
function requiredSchemas(start: JsonObject, root: JsonObject): Set<JsonObject> {
  const reached = new Set([start]);
  for (const schema of reached) {
    const target = typeof schema.$ref === 'string' ? resolveRef(root, schema.$ref) : undefined;
    if (isObject(target)) reached.add(target);
    for (const child of childrenOf(schema)) {
      const [keyword, name = ''] = child.path;
      if (keyword === '$defs' || keyword === 'definitions') continue;
      if (keyword === 'properties' && !requiredNames(schema).includes(name)) continue;
      if (keyword !== 'items' || schema.minItems) reached.add(child.schema);
    }
  }
  return reached;
}
