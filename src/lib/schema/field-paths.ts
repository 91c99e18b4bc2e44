// A field of a tool's input is named as `path`, or as `edits[].path` for that field of each item in a list.
import { isObject, type Json, type JsonObject } from '../json.ts';

const IN_EACH_ITEM = /^(.+?)\[\]\.(.+)$/;

/** The fields that hold paths, by a tool's declared access. What a call changes comes first. */
export function pathFields(access: { reads?: string[]; writes?: string[] } | undefined): string[] {
  return [...(access?.writes ?? []), ...(access?.reads ?? [])];
}

/** The distinct texts in these fields, each of which holds one or a list of them. */
export function textsIn(input: JsonObject, fields: readonly string[] = []): string[] {
  const texts = new Set<string>();
  mapTexts(input, fields, (text) => (texts.add(text), text));
  return [...texts];
}

/** The very same object, unless `map` changes a text in one of these fields. */
export function mapTexts(input: JsonObject, fields: readonly string[], map: (text: string) => string): JsonObject {
  return fields.reduce((object, field) => {
    const [, key = field, inner] = IN_EACH_ITEM.exec(field) ?? [];
    const mapItem = (item: Json): Json => {
      if (inner === undefined) return typeof item === 'string' ? map(item) : item;
      return isObject(item) ? mapTexts(item, [inner], map) : item;
    };
    const value = object[key] ?? null;
    const items = Array.isArray(value) ? value : [value];
    const mapped = items.map(mapItem);
    if (mapped.every((item, index) => item === items[index])) return object;
    return { ...object, [key]: Array.isArray(value) ? mapped : mapped[0] };
  }, input);
}

/** The list that these fields reach into, with each item as an input of its own. The other fields are its defaults. */
export function itemInputs(
  input: JsonObject,
  fields: readonly string[],
): { list: string; inputs: JsonObject[] } | undefined {
  const [list, ...others] = new Set(fields.flatMap((field) => IN_EACH_ITEM.exec(field)?.[1] ?? []));
  if (list === undefined || others.length > 0) return undefined;
  const { [list]: items, ...defaults } = input;
  if (!Array.isArray(items) || items.length === 0 || !items.every(isObject)) return undefined;
  return { list, inputs: items.map((item) => ({ ...defaults, ...item })) };
}
