import * as z from 'zod';
import { isObject, type Json, type JsonObject } from '../../../src/lib/json.ts';

export const jsonObject = z.custom<JsonObject>(isObject, 'expected an object');

const NAMED_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions'];
const LISTED_SCHEMAS = ['anyOf', 'oneOf', 'allOf', 'prefixItems'];
const SINGLE_SCHEMAS = ['items', 'additionalProperties', 'not'];

export interface Subschema {
  schema: JsonObject;
  path: string[];
}

export function childrenOf(schema: JsonObject): Subschema[] {
  const found: [Json | undefined, ...string[]][] = SINGLE_SCHEMAS.map((keyword) => [schema[keyword], keyword]);
  for (const keyword of [...NAMED_SCHEMAS, ...LISTED_SCHEMAS]) {
    const group = schema[keyword];
    if (typeof group !== 'object' || group === null) continue;
    for (const [name, child] of Object.entries(group)) found.push([child, keyword, name]);
  }
  return found.flatMap(([child, ...path]) => (isObject(child) ? [{ schema: child, path }] : []));
}

/** A schema and all that it holds. References are not followed. */
export function subschemas(schema: JsonObject, path: string[] = []): Subschema[] {
  return [
    { schema, path },
    ...childrenOf(schema).flatMap((child) => subschemas(child.schema, [...path, ...child.path])),
  ];
}

/** What a local `$ref` points to. */
export function resolveRef(root: JsonObject, ref: string): Json | undefined {
  if (!ref.startsWith('#')) return undefined;
  let node: Json | undefined = root;
  for (const step of ref.split('/').slice(1)) {
    const name = decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');
    node = Array.isArray(node) ? node[Number(name)] : isObject(node) ? node[name] : undefined;
  }
  return node;
}

export function hasType({ type }: JsonObject, name: string): boolean {
  return Array.isArray(type) ? type.includes(name) : type === name;
}

export function propertyNames({ properties }: JsonObject): string[] {
  return isObject(properties) ? Object.keys(properties) : [];
}

export function requiredNames({ required }: JsonObject): string[] {
  return Array.isArray(required) ? required.filter((name) => typeof name === 'string') : [];
}
