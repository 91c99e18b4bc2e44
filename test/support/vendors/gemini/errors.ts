import type * as z from 'zod';
import type { JsonObject } from '../../../../src/lib/json.ts';
import { Refusal, type HttpAnswer } from '../protocol.ts';

const STATUS_NAMES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

export function errorAnswer(code: number, message: string, details?: JsonObject[]): HttpAnswer {
  return { status: code, body: { error: { code, message, status: STATUS_NAMES[code] ?? 'INTERNAL', details } } };
}

export function refuse(message: string): never {
  throw new Refusal(message, errorAnswer(400, message));
}

/** Parses a value, or refuses it in the words of Google's JSON parser. `at` is its place in the body. */
export function parsePayload<Shape extends z.ZodType>(shape: Shape, value: unknown, at = ''): z.output<Shape> {
  const { data, error } = shape.safeParse(value, { reportInput: true });
  const issue = error?.issues[0];
  if (issue === undefined) return data as z.output<Shape>;
  const steps = issue.path.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${String(step).replaceAll(/[A-Z]/g, '_$&').toLowerCase()}`,
  );
  const place = (at + steps.join('')).replace(/^\./, '');
  if (issue.code === 'unrecognized_keys') {
    refuse(
      `Invalid JSON payload received. Unknown name "${issue.keys[0]}"${place && ` at '${place}'`}: Cannot find field.`,
    );
  }
  return refuse(`Invalid value at '${place}', ${JSON.stringify(issue.input)}: ${issue.message}`);
}
