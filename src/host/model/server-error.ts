import { isObject, parseValue, valueText, type Json, type JsonObject } from '../../lib/json.ts';

const MAX_MESSAGE_CHARS = 600;

/** A server's refusal, or an error that it reported in a stream, in any vendor's form. Its message is one short line. */
export class ServerError extends Error {
  /** Absent for an error in a stream. */
  readonly status: number | undefined;
  readonly type: string;
  readonly code: string;
  /** All that the server said, for details that only some servers give. */
  readonly body: string;
  readonly headers: Pick<Headers, 'get'> | undefined;

  constructor(status: number | undefined, body: string, headers?: Pick<Headers, 'get'>) {
    const fields = fieldsOf(parseValue(body, body));
    const line = wordsOf(fields, body).slice(0, MAX_MESSAGE_CHARS).replaceAll(/\s+/g, ' ').trim() || 'no reason given';
    const id = headers?.get('request-id') ?? headers?.get('x-request-id');
    super(id ? `${line} (request ${id})` : line);
    const { type, code, details } = fields;
    // llama.cpp and gateways put a stream error's status in its code.
    this.status = status ?? (Number(code) >= 400 && Number(code) < 600 ? Number(code) : undefined);
    this.type = textOr(type);
    this.code = textOr(isObject(details) ? details.error_code : code);
    this.body = body;
    this.headers = headers;
  }
}

/** Most servers send `{ error: { message } }`. Google may wrap that in a list, and others leave a level out. */
function fieldsOf(value: Json | undefined): JsonObject {
  if (Array.isArray(value)) return fieldsOf(value[0]);
  if (!isObject(value)) return { message: value };
  return value.error ? { ...value, ...fieldsOf(value.error) } : value;
}

/** OpenRouter has the reason of the provider behind it in `metadata`. */
function wordsOf({ message, detail, metadata }: JsonObject, body: string): string {
  const words = valueText(message || detail || body);
  return isObject(metadata) && metadata.raw ? `${words}: ${valueText(metadata.raw)}` : words;
}

function textOr(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}
