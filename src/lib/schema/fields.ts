import { isObject, type JsonObject } from '../json.ts';

export interface Field {
  name: string;
  required: boolean;
  type: string | undefined;
  /** The schema of its items, if it is a list of objects with named fields. */
  items?: JsonObject;
}

const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** The top-level fields of a JSON Schema, in order. */
export function fieldsOf(schema: JsonObject): Field[] {
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(asObject(schema.properties)).map(([name, field]) => {
    const { type, items } = asObject(field);
    return {
      name,
      required: required.includes(name),
      type: typeof type === 'string' ? type : undefined,
      items: isObject(items) && isObject(items.properties) ? items : undefined,
    };
  });
}

/** As in `{ path: string, limit?: integer }`. */
export function signatureOf(schema: JsonObject): string {
  const fields = fieldsOf(schema).map(({ name, required, type }) => `${name}${required ? '' : '?'}: ${type ?? '…'}`);
  return `{ ${fields.join(', ')} }`;
}
