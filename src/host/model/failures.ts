import { APIConnectionError, APIError } from '@anthropic-ai/sdk/error';
import { codeOf, messageOf } from '../../lib/errors.ts';
import type { ModelInfo } from '../../sdk/index.ts';
import {
  ContextOverflowError,
  RefusedFeatureError,
  RefusedMediaError,
  StalePrefixError,
  type ModelRequest,
} from './contract.ts';
import { cacheFeaturesOf } from './protocols/messages/betas.ts';
import type { Connection } from './providers/connection.ts';

/** A stream that ended early or made no sense. */
export class BrokenStreamError extends Error {}
/** A stream that fell silent. */
export class StalledStreamError extends Error {}

export interface Failure {
  kind:
    | 'busy' // The model's trouble: another try, or another model, may work.
    | 'network' // The way's trouble: another try may work.
    | 'unreachable' // Most likely a wrong address.
    | 'stalled'
    | 'model' // Only another model can work.
    | 'credentials'
    | 'fatal';
  cause: string;
  nextStep?: string;
  retryAfterMs?: number;
  /** The HTTP status of a busy server. */
  status?: number;
}

const MAX_MESSAGE_CHARS = 600;
const OVERFLOW =
  /(prompt|input) is too long|exceed(s|ed)? .{0,40}(context (size|window|length|limit)|model token limit)|(context window|input token count).{0,20} exceeds|maximum (context|model|prompt) length|context.length.exceeded|too many (input )?tokens(?!,? (please wait|per))/i;
const MIN_WINDOW = 2000;
const WINDOW_IN_MESSAGE = [
  /> (\d+)/,
  /(?:length|size|window) (?:is |of |\()(\d+)/i,
  /"n_ctx":(\d+)/,
  /(?:tokens allowed|token limit:) \(?(\d+)/,
];
/** Limits on a whole request other than its tokens, which a shorter history meets too. */
const TOO_MUCH =
  /document_text_limit_exceeded|request_json_values_limit_exceeded|too much media|maximum of \d+ (PDF pages|images)/i;
const MEDIA = /\b(images?|pdf|multimodal)\b/i;
const UNBOUND_THINKING =
  /bound to a different conversation|thinking.{0,60}signature|signature.{0,60}thinking|thinking`? block/i;
const CACHE_FEATURES =
  /defer_?loading|tool_reference|claw_unused|anthropic.beta|beta (flag|header)|messages\W+\d+\W+(output_config|role)|role\b.{0,40}system|system\W+role/i;

/** An error event in a stream has no status, but its type stands for one. The others count as the server's fault. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  validationException: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
};

/** Says what went wrong with one attempt. It throws when the cause is the history, which only the caller can mend. */
export function diagnose(error: unknown, request: ModelRequest, model: ModelInfo, connection: Connection): Failure {
  if (error instanceof StalledStreamError) {
    return { kind: 'stalled', cause: error.message, nextStep: 'For a slow server, raise "streamIdleTimeoutMs".' };
  }
  if (error instanceof BrokenStreamError) return { kind: 'network', cause: error.message };
  if (error instanceof APIError && !(error instanceof APIConnectionError))
    return refusal(error, request, model, connection);
  const root = rootCause(error);
  const code = codeOf(root) ?? '';
  const cause = `The connection to ${connection.host} failed: ${messageOf(root) || code}`;
  if (/CERT|SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code)) {
    return { kind: 'fatal', cause, nextStep: 'To trust a private authority, set NODE_EXTRA_CA_CERTS to its file.' };
  }
  const nextStep = 'Check the address, that the server is running, and any HTTPS_PROXY.';
  if (/^(ECONNREFUSED|ENOTFOUND|EPROTO|ERR_PROXY_TUNNEL|ERR_SSL_.*)$/.test(code)) {
    return { kind: 'unreachable', cause, nextStep };
  }
  if (/^(E[A-Z]+|EAI_AGAIN|HPE_.*|Z_.*|ERR_STREAM_PREMATURE_CLOSE)$/.test(code)) {
    return { kind: 'network', cause, nextStep };
  }
  // The cloud SDKs report credentials that they cannot find as a failed connection.
  if (!(error instanceof APIConnectionError)) return { kind: 'fatal', cause: messageOf(error) };
  return { kind: 'fatal', cause: `${error.message} ${messageOf(root)}`, nextStep: connection.credentialsAdvice };
}

function refusal(error: APIError, request: ModelRequest, model: ModelInfo, connection: Connection): Failure {
  const status = error.status ?? STATUS_OF_TYPE[error.type ?? ''] ?? 500;
  const message = serverMessage(error);
  const cause = `${connection.host} ${error.status ? `answered ${status}` : 'broke off'}: ${message}`;
  const code = error.errorCode ?? '';
  if (status === 413 || TOO_MUCH.test(`${code} ${message}`)) throw new ContextOverflowError(cause);
  if (status !== 429 && OVERFLOW.test(message)) {
    throw new ContextOverflowError(cause, windowIn(`${message} ${JSON.stringify(error.error)}`));
  }
  if (code.endsWith('spend_limit_reached')) return { kind: 'fatal', cause };
  // llama.cpp refuses with a 500.
  const isRefusal = status === 400 || /not support|unsupported/i.test(message);
  if (/^(image|media)_/.test(code) || (isRefusal && MEDIA.test(message))) throw new RefusedMediaError(cause);
  const hint = error.headers?.get('x-should-retry');
  if (hint === 'true' || (hint !== 'false' && (status >= 500 || [408, 409, 429].includes(status)))) {
    const nextStep = 'Try again later, or name a second model with --fallback-model.';
    return { kind: 'busy', cause, nextStep, status: error.status, retryAfterMs: retryAfterMs(error.headers) };
  }
  if (status === 400 && UNBOUND_THINKING.test(message)) throw new StalePrefixError(cause);
  const usesCacheFeatures = model.provider !== 'anthropic' && cacheFeaturesOf(request, model).length > 0;
  if (usesCacheFeatures && CACHE_FEATURES.test(message)) throw new RefusedFeatureError(cause);
  if (status === 400 && /max_(\w+_)?tokens/.test(message)) {
    return { kind: 'fatal', cause, nextStep: 'Set "maxOutputTokens" to what this server allows.' };
  }
  if (status === 401) return { kind: 'credentials', cause, nextStep: connection.credentialsAdvice };
  if (status === 404 || /data.retention|\bmodel\b.{0,60}(invalid|not |n't )|access to the model/i.test(message)) {
    const address = status === 404 && model.provider === 'gateway' ? 'Check the base URL, or choose' : 'Choose';
    const nextStep = `${address} a model other than ${model.id} with --model, /model or the "model" setting.`;
    return { kind: 'model', cause, nextStep };
  }
  if (status === 403) return { kind: 'fatal', cause, nextStep: connection.credentialsAdvice };
  if (usesCacheFeatures && [400, 422].includes(status)) {
    // The API names the field that it refuses. A gateway that answers in its own words may not.
    if (error.type !== 'invalid_request_error') throw new RefusedFeatureError(cause);
    const nextStep =
      'If this server takes only the plain Messages API, set "deferTools" and "effortMessages" to false.';
    return { kind: 'fatal', cause, nextStep };
  }
  const location = error.headers?.get('location');
  return { kind: 'fatal', cause, nextStep: location ? `Set the base URL to match ${location}.` : undefined };
}

/** A smaller number is not a count of tokens, but for example the 128 of "128k". */
function windowIn(details: string): number | undefined {
  const plain = details.replaceAll(/(?<=\d),(?=\d{3}\b)/g, '');
  return WINDOW_IN_MESSAGE.map((pattern) => Number(pattern.exec(plain)?.[1])).find((size) => size >= MIN_WINDOW);
}

/** The server's own words on one line. A proxy's error page can be long. */
function serverMessage(error: APIError): string {
  const text =
    typeof error.apiMessage === 'string' ? error.apiMessage : error.message.replaceAll(/^\d{3} | \(path: \S+\)$/g, '');
  const line = text.slice(0, MAX_MESSAGE_CHARS).replaceAll(/\s+/g, ' ').trim();
  return error.requestID && error.apiMessage ? `${line} (request ${error.requestID})` : line;
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const candidates = [Number(headers?.get('retry-after-ms')), Number(after) * 1000, Date.parse(after) - Date.now()];
  return candidates.slice(0, Number.isNaN(Number(after)) ? 3 : 2).find((delay) => delay > 0);
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error && !codeOf(error) ? rootCause(error.cause) : error;
}
