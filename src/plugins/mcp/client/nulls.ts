import { isObject } from '../../../lib/json.ts';

/** These hold the server's own data, in which null is a value. */
const DATA_FIELDS = new Set(['structuredContent', 'inputSchema', 'outputSchema', 'data']);

/**
 * Many serializers write null for a field that is not set. The client would refuse such a message,
 * and with it the result of a call that has run.
 */
export function dropNulls(message: unknown): void {
  if (Array.isArray(message)) for (const item of message) dropNulls(item);
  if (!isObject(message)) return;
  for (const [field, value] of Object.entries(message)) {
    if (value === null) delete message[field];
    else if (!DATA_FIELDS.has(field)) dropNulls(value);
  }
}
