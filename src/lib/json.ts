export type Json = string | number | boolean | null | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value that a text holds, or `otherwise` if it is not JSON. */
export function parseValue(json: string, otherwise?: Json): Json | undefined {
  try {
    return JSON.parse(json) as Json;
  } catch {
    return otherwise;
  }
}

/** The object that a text holds, or undefined if it holds anything else. */
export function parseObject(json: string): JsonObject | undefined {
  const value = parseValue(json);
  return isObject(value) ? value : undefined;
}
