import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../lib/async/abort.ts';
import { createHttpClient } from '../../lib/http/client.ts';
import type { SettingsApi, Workspace } from '../../sdk/index.ts';
import type { Charge, ModelClient, ModelEvent, ModelRequest } from './contract.ts';
import { describeModel } from './describe.ts';
import { chooseEndpoint } from './endpoint.ts';
import { diagnose } from './failures.ts';
import { attempt } from './protocols/messages/attempt.ts';
import { createConnector } from './providers/index.ts';
import { allowedRetries, DEFAULT_MAX_RETRIES, finalMessage, retryDelayMs, sentence } from './retry-policy.ts';

/** Doubled after each stall, since a slow local model is silent while it reads the prompt. */
const DEFAULT_IDLE_MS = 90_000;

export type RetryingClient = Pick<ModelClient, 'stream' | 'refreshCache' | 'close'>;

/** Gets a reply for each request, through as many attempts as its failures deserve. */
export function createRetryingClient(workspace: Workspace, settingsApi: Pick<SettingsApi, 'get'>): RetryingClient {
  const http = createHttpClient(workspace.env);
  const connect = createConnector(workspace, http);

  async function* stream(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent, void> {
    const settings = settingsApi.get();
    const contextWindow = request.window ?? settings.contextWindow;
    const { fallbackModel, maxRetries = DEFAULT_MAX_RETRIES } = settings;
    const connection = await unlessAborted(connect(chooseEndpoint(workspace.env, settings)), signal);
    const fallback = fallbackModel === undefined ? undefined : describeModel(fallbackModel, workspace.env, settings);
    let model = describeModel(request.model, workspace.env, { ...settings, contextWindow });
    let idleMs = settings.streamIdleTimeoutMs ?? DEFAULT_IDLE_MS;
    let failures = 0;
    let renew = connection.renewCredentials;

    for (;;) {
      try {
        return yield* attempt({ connection, request, model, idleMs, signal });
      } catch (error) {
        signal.throwIfAborted();
        const failure = diagnose(error, request, model, connection);
        const state = { failures: ++failures, maxRetries, hasFallback: (fallback ?? model).id !== model.id };
        const delayMs = retryDelayMs(failure, state);
        const maxAttempts = Math.max(allowedRetries(failure, state), failures) + 1;
        const retry = {
          type: 'retry',
          attempt: failures,
          maxAttempts,
          delayMs: delayMs ?? 0,
          status: failure.status,
        } as const;
        if (failure.kind === 'stalled') idleMs *= 2;

        if (delayMs !== undefined) {
          yield { ...retry, reason: sentence(failure.cause) };
          await sleep(delayMs, undefined, { signal }).catch(() => signal.throwIfAborted());
        } else if (fallback && state.hasFallback && (failure.kind === 'busy' || failure.kind === 'model')) {
          yield { ...retry, reason: `${sentence(failure.cause)} Switching to ${fallback.id}.` };
          model = fallback;
          failures = 0;
        } else if (failure.kind === 'credentials' && renew !== undefined && (await unlessAborted(renew(), signal))) {
          renew = undefined;
        } else {
          throw new Error(finalMessage(failure, failures), { cause: error });
        }
      }
    }
  }

  async function refreshCache(request: ModelRequest, signal: AbortSignal): Promise<Charge> {
    const settings = settingsApi.get();
    const connection = await connect(chooseEndpoint(workspace.env, settings));
    const { sendForNoReply } = await import('./protocols/messages/no-reply.ts');
    return sendForNoReply(connection, request, describeModel(request.model, workspace.env, settings), signal);
  }

  return { stream, refreshCache, close: http.close };
}
