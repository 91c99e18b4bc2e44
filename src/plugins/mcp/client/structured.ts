import type * as mcp from '@modelcontextprotocol/client';
import { parseValue } from '../../../lib/json.ts';

/** Whether a result's structured part holds a value that its content does not. Some servers repeat it there, and some only sum it up. */
export function addsToContent(structured: unknown, content: mcp.ContentBlock[]): boolean {
  const parsed = content.map((part) => (part.type === 'text' ? parseValue(part.text) : undefined));
  const known = new Set(valuesIn([content, parsed]));
  return content.length === 0 || valuesIn(structured).some((value) => !known.has(value));
}

function* valuesIn(data: unknown): Generator<unknown, void> {
  if (typeof data !== 'object' || data === null) yield data;
  else for (const inner of Object.values(data)) yield* valuesIn(inner);
}
