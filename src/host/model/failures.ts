import { codeOf, messageOf, rootCause } from '../../lib/errors.ts';
import type { ModelInfo } from '../../sdk/index.ts';
import { BUILT_IN_PROVIDERS } from '../routes/built-in-providers.ts';
import {
  ContextOverflowError,
  RefusedFeatureError,
  RefusedMediaError,
  StalePrefixError,
  type ModelRequest,
} from './contract.ts';
import {
  CACHE_FEATURES,
  CLOSED_MODEL,
  MEDIA,
  OUT_OF_QUOTA,
  OVER_RATE_LIMIT,
  OVERFLOW,
  STALE_REASONING,
  TOO_MUCH,
  windowIn,
} from './error-texts.ts';
import { cacheFeaturesOf } from './protocols/messages/betas.ts';
import { optionsNamedIn, optionsOf } from './protocols/messages/request-options.ts';
import { BrokenStreamError, type Protocol } from './protocols/protocol.ts';
import { vendorOptionsNamedIn } from './protocols/vendors/request-options.ts';
import { ServerError } from './server-error.ts';
import { StalledStreamError } from './watchdog.ts';

export interface Failure {
  kind:
    | 'busy' // An overload or a rate limit, which passes.
    | 'error' // The server's own fault, which may come every time.
    | 'network' // A connection or a stream that broke.
    | 'unreachable' // A wrong address, or a network that is down.
    | 'stalled'
    | 'model' // Only another model can work.
    | 'credentials'
    | 'fatal';
  cause: string;
  nextStep?: string;
  retryAfterMs?: number;
  /** The HTTP status, where the server gave one. */
  status?: number;
  /** The request may work without these. */
  refusedOptions?: readonly string[];
}

/** An error event in a stream has no status, but its type stands for one. The others count as the server's fault. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  validationException: 400,
  invalid_prompt: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  overloaded_error: 529,
};

/** Says what went wrong with one attempt. It throws when the cause is the history, which only the caller can mend. */
export function diagnose(error: unknown, request: ModelRequest, model: ModelInfo, protocol: Protocol): Failure {
  if (error instanceof ContextOverflowError) throw error;
  if (error instanceof StalledStreamError) {
    return { kind: 'stalled', cause: error.message, nextStep: 'For a slow server, raise "streamIdleTimeoutMs".' };
  }
  if (error instanceof BrokenStreamError) return { kind: 'network', cause: error.message };
  if (error instanceof ServerError) {
    const status =
      error.status ??
      STATUS_OF_TYPE[error.type] ??
      STATUS_OF_TYPE[error.code] ??
      (/overload|rate.limit/i.test(error.message) ? 429 : 500);
    const cause = `${protocol.host} ${error.status ? `answered ${status}` : 'broke off'}: ${error.message}`;
    return { cause, status: error.status, ...refusal({ error, status, cause, request, model, protocol }) };
  }
  const root = rootCause(error);
  const code = codeOf(root) ?? '';
  const cause = `The connection to ${protocol.host} failed: ${messageOf(root) || code}`;
  if (/CERT|SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code)) {
    return { kind: 'fatal', cause, nextStep: 'To trust a private authority, set NODE_EXTRA_CA_CERTS to its file.' };
  }
  const nextStep = 'Check the address, that the server is running, and any HTTPS_PROXY.';
  if (
    /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)(UNREACH|DOWN)|ETIMEDOUT|EPROTO|ERR_PROXY_TUNNEL|ERR_SSL_.*)$/.test(
      code,
    )
  ) {
    return { kind: 'unreachable', cause, nextStep };
  }
  if (/^(E[A-Z]+|HPE_.*|Z_.*|ERR_STREAM_PREMATURE_CLOSE)$/.test(code)) return { kind: 'network', cause, nextStep };
  return { kind: 'fatal', cause: messageOf(error) };
}

interface Refusal {
  error: ServerError;
  status: number;
  cause: string;
  request: ModelRequest;
  model: ModelInfo;
  protocol: Protocol;
}

function refusal({ error, status, cause, request, model, protocol }: Refusal): Omit<Failure, 'cause'> {
  const { message, code, headers } = error;
  // An error in a stream has no headers, and part of the reply may have been shown.
  const avoidable = headers && model.api !== 'anthropic' ? vendorOptionsNamedIn(message, request.refusedOptions) : [];
  if (avoidable.length > 0) return { kind: 'fatal', refusedOptions: avoidable };
  if (OVER_RATE_LIMIT.test(message)) {
    return { kind: 'model', nextStep: 'Run /compact, or set "contextWindow" below that limit.' };
  }
  if (status === 413 || TOO_MUCH.test(`${code} ${message}`)) throw new ContextOverflowError(cause);
  if (status !== 429 && OVERFLOW.test(`${code} ${message}`)) {
    throw new ContextOverflowError(cause, windowIn(`${message} ${error.body}`));
  }
  if (OUT_OF_QUOTA.test(error.body)) return { kind: 'model' };
  // Groq checks the model's calls itself, and another try may well be right.
  if (code === 'tool_use_failed') return { kind: 'error' };
  // llama.cpp refuses with a 500.
  const isRefusal = status === 400 || /not support|unsupported|support image/i.test(message);
  if (/^(image|media)_/.test(code) || (isRefusal && MEDIA.test(message))) throw new RefusedMediaError(cause);
  const hint = headers?.get('x-should-retry');
  if (hint === 'true' || (hint !== 'false' && status !== 501 && (status >= 500 || [408, 409, 429].includes(status)))) {
    const nextStep = 'Try again later, or name a second model with --fallback-model.';
    return { kind: status === 500 ? 'error' : 'busy', nextStep, retryAfterMs: retryAfterMs(error) };
  }
  if ([400, 404].includes(status) && STALE_REASONING.test(message)) throw new StalePrefixError(cause);
  const options = headers && [400, 422].includes(status) ? optionsOf(request, model) : [];
  const named = optionsNamedIn(message, options);
  if (named.length > 0) return { kind: 'fatal', refusedOptions: named };
  const usesCacheFeatures =
    model.api === 'anthropic' && model.provider !== 'anthropic' && cacheFeaturesOf(request, model).length > 0;
  if (usesCacheFeatures && CACHE_FEATURES.test(message)) throw new RefusedFeatureError(cause);
  if ([400, 402].includes(status) && /max_?(\w+_?)?tokens/i.test(message)) {
    return { kind: 'fatal', nextStep: 'Set "maxOutputTokens" to what this server allows.' };
  }
  // Google and xAI refuse a key with a 400.
  if (status === 401 || /API.key (not valid|expired)|(incorrect|invalid) API.key/i.test(message)) {
    return { kind: 'credentials', nextStep: protocol.credentialsAdvice };
  }
  if (status === 404 || CLOSED_MODEL.test(message))
    return { kind: 'model', nextStep: otherModel(status, message, model) };
  if (status === 403) return { kind: 'fatal', nextStep: protocol.credentialsAdvice };
  // The API names the field that it refuses. A gateway that answers in its own words may not.
  const isInOwnWords = error.type !== 'invalid_request_error';
  if (isInOwnWords && options.length > 0) return { kind: 'fatal', refusedOptions: options };
  if (usesCacheFeatures && [400, 422].includes(status)) {
    if (isInOwnWords) throw new RefusedFeatureError(cause);
    const nextStep =
      'If this server takes only the plain Messages API, set "deferTools" and "effortMessages" to false.';
    return { kind: 'fatal', nextStep };
  }
  const location = headers?.get('location');
  return { kind: 'fatal', nextStep: location ? `Set the base URL to match ${location}.` : undefined };
}

function otherModel(status: number, message: string, { id, provider }: ModelInfo): string {
  const choose = `a model other than ${id} with --model, /model or the "model" setting.`;
  if (/data.(retention|sharing)/i.test(message)) return `Choose ${choose} claude-opus-5-5 needs no such opt-in.`;
  if (provider !== 'gateway') return `Choose ${choose}`;
  const [prefix = ''] = id.split('/');
  const direct = BUILT_IN_PROVIDERS.has(prefix)
    ? ` This name went to your gateway. For ${prefix} itself, add "providers": {"${prefix}":{}} to your settings.`
    : '';
  return `${status === 404 ? 'Check the base URL, or choose' : 'Choose'} ${choose}${direct}`;
}

/** Google names the wait in the body. */
function retryAfterMs({ headers, body }: ServerError): number | undefined {
  const after = headers?.get('retry-after') ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? '';
  const candidates = [Number(headers?.get('retry-after-ms')), Number(after) * 1000, Date.parse(after) - Date.now()];
  return candidates.slice(0, Number.isNaN(Number(after)) ? 3 : 2).find((delay) => delay > 0);
}
