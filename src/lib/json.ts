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

/** JSON may hold these as they are, but Node's readline and Python's splitlines end a line at them. */
const OTHER_LINE_ENDS = /[\u0085\u2028\u2029]/g;

/** A value as JSON that every reader takes for one line. */
export function jsonLine(value: object): string {
  const escaped = (end: string): string => `\\u${end.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value).replaceAll(OTHER_LINE_ENDS, escaped)}\n`;
}

/** Text as it is, and any other value as JSON. */
export function valueText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
