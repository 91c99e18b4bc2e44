// Failures under the names that the SDK's types give them, which programs switch on.
import type { TurnEnd } from '../../../sdk/index.ts';

const KINDS_BY_STATUS: Record<number, string> = {
  401: 'authentication_failed',
  402: 'billing_error',
  403: 'authentication_failed',
  404: 'model_not_found',
  429: 'rate_limit',
  529: 'overloaded',
};

/** For a request that was answered with this HTTP status, or with none. */
export function requestErrorKind(status: number | undefined): string {
  if (status === undefined || status < 400) return 'unknown';
  return KINDS_BY_STATUS[status] ?? (status < 500 ? 'invalid_request' : 'server_error');
}

export function turnErrorKind({ isUnauthorized, stopReason, httpStatus }: TurnEnd): string {
  if (isUnauthorized) return 'authentication_failed';
  return stopReason === 'max_tokens' ? 'max_output_tokens' : requestErrorKind(httpStatus);
}

/** The fields of a result that say why its turn ended, beyond those of `claw -p`. */
export function endFields({ reason, isStoppedByHook, isSchemaUnmet, httpStatus }: TurnEnd): object {
  if (isStoppedByHook) return { terminal_reason: 'hook_stopped' };
  if (isSchemaUnmet)
    return { subtype: 'error_max_structured_output_retries', terminal_reason: 'structured_output_retry_exhausted' };
  const reasons = {
    done: 'completed',
    interrupted: 'aborted_streaming',
    max_turns: 'max_turns',
    max_budget: 'budget_exhausted',
    error: httpStatus === undefined ? undefined : 'api_error',
  };
  return { terminal_reason: reasons[reason] };
}
