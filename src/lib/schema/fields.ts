import { isObject, type JsonObject } from '../json.ts';

export interface Field {
  name: string;
  required: boolean;
  type: string | undefined;
}

const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** The top-level fields of a JSON Schema, in order. */
export function fieldsOf(schema: JsonObject): Field[] {
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(asObject(schema.properties)).map(([name, field]) => {
    const { type } = asObject(field);
    return { name, required: required.includes(name), type: typeof type === 'string' ? type : undefined };
  });
}

/** As in `{ path: string, limit?: integer }`. */
export function signatureOf(schema: JsonObject): string {
  const fields = fieldsOf(schema).map(({ name, required, type }) => `${name}${required ? '' : '?'}: ${type ?? '…'}`);
  return `{ ${fields.join(', ')} }`;
}
