import * as z from 'zod';
import { isObject, type JsonObject } from '../../../../src/lib/json.ts';
import type { HistoryItem } from '../contract.ts';
import { Refusal, type HttpAnswer, type Protocol } from '../protocol.ts';

export const OVERLOADED = 'Our servers are currently overloaded. Please try again later.';

export const effort = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']);
export const toolName = z
  .string()
  .max(64)
  .regex(/^[a-zA-Z0-9_-]+$/);

/** The efforts of the models that take only some. Any other model takes all. */
const EFFORTS: [model: RegExp, accepted: string[]][] = [
  [/^gpt-4/, []],
  [/^gpt-5\.1$/, ['none', 'low', 'medium', 'high']],
  [/^gpt-5\.[2-5](-mini|-nano)?$/, ['none', 'low', 'medium', 'high', 'xhigh']],
];

export function isReasoningModel(model: string): boolean {
  return /^(gpt-[5-9]|o\d)/.test(model);
}

export function errorAnswer(status: number, message: string, param?: string, code?: string): HttpAnswer {
  const type = status >= 500 ? 'server_error' : status === 429 ? 'tokens' : 'invalid_request_error';
  return { status, body: { error: { message, type, param: param ?? null, code: code ?? null } } };
}

export function refuse(message: string, param?: string, code?: string, status = 400): never {
  throw new Refusal(message, errorAnswer(status, message, param, code));
}

/** What OpenAI's two protocols share. `endpoint` is the path that generates a reply. */
export function openAiService(endpoint: string): Omit<Protocol, 'accept'> {
  return {
    basePath: '/v1',
    route(method, { pathname }) {
      if (method === 'POST' && pathname === endpoint) return 'generate';
      return method === 'GET' && pathname === '/v1/models' ? 'models' : undefined;
    },
    keyOf: ({ authorization }) => /^Bearer (.+)/.exec(authorization ?? '')?.[1],
    modelList: (names) => ({
      object: 'list',
      data: names.map((id) => ({ id, object: 'model', created: 1_760_000_000, owned_by: 'system' })),
    }),
    failure: ({ status, message, headers }) => ({
      ...errorAnswer(status, message, undefined, status === 429 ? 'rate_limit_exceeded' : undefined),
      headers,
    }),
    wrongKey: (key) =>
      key === undefined
        ? errorAnswer(401, "You didn't provide an API key.")
        : errorAnswer(401, `Incorrect API key provided: ${key.slice(0, 3)}***.`, undefined, 'invalid_api_key'),
    notFound: (method, { pathname }) => errorAnswer(404, `Invalid URL (${method} ${pathname})`),
  };
}

/** A list of parts, for which a string is one part of type `textType`. */
export function partList<Part extends z.ZodType>(textType: string, part: Part) {
  return z.preprocess((text) => (typeof text === 'string' ? [{ type: textType, text }] : text), z.array(part));
}

/** Fields that the API takes and that the script has no use for. */
export function ignored(...names: string[]): Record<never, z.ZodType> {
  return Object.fromEntries(names.map((name) => [name, z.unknown().optional()]));
}

/** Parses a value, or refuses it in OpenAI's words. `at` is its place in the body. */
export function parseParams<Shape extends z.ZodType>(shape: Shape, value: unknown, at = ''): z.output<Shape> {
  const { data, error } = shape.safeParse(value, { reportInput: true });
  const issue = error?.issues[0];
  if (issue === undefined) return data as z.output<Shape>;
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  const param = (at + steps.join('')).replace(/^\./, '');
  const [message, code] = wordingOf(issue, param);
  return refuse(message, param, code);
}

function wordingOf(issue: z.core.$ZodIssue, param: string): [message: string, code: string] {
  const { input } = issue;
  if (issue.code === 'unrecognized_keys') return [`Unknown parameter: '${param}'.`, 'unknown_parameter'];
  if (input === undefined) return [`Missing required parameter: '${param}'.`, 'missing_required_parameter'];
  const size = typeof input === 'string' || Array.isArray(input) ? input.length : JSON.stringify(input);
  switch (issue.code) {
    case 'too_big': {
      const expected = `Expected a ${issue.origin} with maximum length ${issue.maximum}`;
      const got = `got a ${issue.origin} with length ${size} instead`;
      return [
        `Invalid '${param}': ${issue.origin} too long. ${expected}, but ${got}.`,
        `${issue.origin}_above_max_length`,
      ];
    }
    case 'too_small':
      return issue.origin === 'number'
        ? [
            `Invalid '${param}': integer below minimum value. Expected a value >= ${issue.minimum}, but got ${size} instead.`,
            'integer_below_min_value',
          ]
        : [`Invalid '${param}': empty ${issue.origin}. Expected a minimum length of 1.`, `empty_${issue.origin}`];
    case 'invalid_format':
      return [
        `Invalid '${param}': string does not match pattern. Expected a string that matches the pattern '${issue.pattern?.slice(1, -1)}'.`,
        'invalid_value',
      ];
    case 'invalid_type':
      return [
        `Invalid type for '${param}': expected ${issue.expected}, but got ${JSON.stringify(input)} instead.`,
        'invalid_type',
      ];
    default: {
      const value = isObject(input) ? input[String(issue.path.at(-1))] : input;
      return [`Invalid value: ${JSON.stringify(value)} for '${param}'. ${issue.message}`, 'invalid_value'];
    }
  }
}

/** Refuses the sampling options and efforts that a model does not take. */
export function checkModelOptions(model: string, level: string | undefined, param: string, body: JsonObject): void {
  const accepted = EFFORTS.find(([pattern]) => pattern.test(model))?.[1];
  if (level !== undefined && accepted?.length === 0) refuseParameter(param);
  if (level !== undefined && accepted?.includes(level) === false) {
    const list = accepted.map((name) => `'${name}'`).join(', ');
    const message = `Unsupported value: '${level}' is not supported with the '${model}' model. Supported values are: ${list}.`;
    refuse(message, param, 'unsupported_value');
  }
  if (!isReasoningModel(model) || level === 'none') return;
  for (const name of ['temperature', 'top_p']) if ((body[name] ?? 1) !== 1) refuseParameter(name);
}

export function refuseParameter(param: string, advice = ''): never {
  const message = `Unsupported parameter: '${param}' is not supported with this model. ${advice}`;
  return refuse(message.trim(), param, 'unsupported_parameter');
}

export function imageOf(url: string): HistoryItem {
  const [, mediaType, data] = /^data:(image\/(?:png|jpeg|gif|webp));base64,([\w+/]+=*)$/.exec(url) ?? [];
  if (mediaType !== undefined && data !== undefined) return { kind: 'image', mediaType, data };
  return refuse(
    "You uploaded an unsupported image. Please make sure your image has one of the following formats: ['png', 'jpeg', 'gif', 'webp'].",
    undefined,
    'invalid_image_format',
  );
}
