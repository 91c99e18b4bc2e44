import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../lib/async/abort.ts';
import type { ModelInfo, SettingsApi, Workspace } from '../../sdk/index.ts';
import { attempt } from './attempt.ts';
import { missingCredentials } from './auth/status.ts';
import {
  ContextOverflowError,
  CredentialsError,
  RefusedFeatureError,
  RequestError,
  type Charge,
  type ModelClient,
  type ModelEvent,
  type ModelRequest,
} from './contract.ts';
import type { ModelDirectory } from './directory.ts';
import { chooseEndpoint } from '../routes/endpoint.ts';
import { diagnose, type Failure } from './failures.ts';
import type { HttpClients } from './http-clients.ts';
import { nameProblem, routeOf, type NamedProvider } from '../routes/named-provider.ts';
import { openEndpoint, openProvider } from './protocols/index.ts';
import type { Protocol } from './protocols/protocol.ts';
import { canTakeOver, finalMessage, retriesLeft, retryDelayMs, sentence } from './retry-policy.ts';

// With this file, so that a first request loads one chunk.
export { HttpClients } from './http-clients.ts';

/** A gateway may hold back a large call for minutes. It is doubled after each stall, for a slow local model. */
const DEFAULT_IDLE_MS = 300_000;

export interface SenderOptions {
  workspace: Workspace;
  settings: Pick<SettingsApi, 'get' | 'verify'>;
  directory: ModelDirectory;
  http: HttpClients;
}

interface Server {
  protocol: Protocol;
  provider: NamedProvider | undefined;
  hasAnswered: boolean;
}

/** Gets a reply for each request, through as many attempts as its failures deserve. */
export function createSender(options: SenderOptions): Pick<ModelClient, 'stream' | 'refreshCache'> {
  const { workspace, settings, directory, http } = options;
  const servers = new Map<string, Server>();
  /** By the model's id. They are kept only once a request has worked without them, since some refusals name no cause. */
  const refusedOptions = new Map<string, readonly string[]>();

  async function open(name: string): Promise<{ model: ModelInfo; server: Server }> {
    await directory.prepare(name);
    const model = directory.describe(name);
    const problem = nameProblem(model, workspace.env, settings.get());
    if (problem !== undefined) throw new Error(problem);
    const { provider } = routeOf(name, workspace, settings.get());
    const key = JSON.stringify([model.provider, model.api, model.baseUrl, provider?.settings]);
    const server = servers.get(key) ?? {
      protocol: await (provider === undefined
        ? openEndpoint(chooseEndpoint(workspace.env, settings.get()), workspace, http.for(provider))
        : openProvider(provider, model.api, workspace, http.for(provider))),
      provider,
      hasAnswered: false,
    };
    servers.set(key, server);
    return { model, server };
  }

  async function* stream(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent, void> {
    const { fallbackModel = request.model, maxRetries, streamIdleTimeoutMs = DEFAULT_IDLE_MS } = settings.get();
    let { model, server } = await unlessAborted(open(request.model), signal);
    let idleMs = streamIdleTimeoutMs;
    let failures: Failure['kind'][] = [];
    let hasRenewed = false;
    let refused = refusedOptions.get(model.id) ?? [];

    for (;;) {
      const { protocol } = server;
      const sent = { ...request, refusedOptions: refused };
      try {
        yield* attempt({ protocol, request: sent, model, idleMs, signal });
        server.hasAnswered = true;
        refusedOptions.set(model.id, refused);
        return;
      } catch (error) {
        signal.throwIfAborted();
        const failure = diagnoseAndLearn(error, sent, model, protocol);
        if (failure.refusedOptions !== undefined) {
          refused = [...refused, ...failure.refusedOptions];
          continue;
        }
        const { kind, cause, status } = failure;
        failures.push(kind);
        server.hasAnswered ||= status !== undefined || kind === 'network';
        const fallback = directory.describe(fallbackModel);
        const couldTakeOver = canTakeOver(fallback, model, failure);
        const state = {
          failures,
          maxRetries,
          hasFallback: couldTakeOver && (fallback.provider === model.provider || (await isTrusted(fallbackModel))),
          hasAnswered: server.hasAnswered,
        };
        const delayMs = retryDelayMs(failure, state);
        const maxAttempts = failures.length + Math.max(1, retriesLeft(failure, state));
        const retry = { type: 'retry', attempt: failures.length, maxAttempts, delayMs: delayMs ?? 0, status } as const;
        if (kind === 'stalled') idleMs *= 2;

        if (delayMs !== undefined) {
          yield { ...retry, reason: sentence(cause) };
          await sleep(delayMs, undefined, { signal }).catch(() => signal.throwIfAborted());
        } else if (state.hasFallback) {
          yield { ...retry, reason: `${sentence(cause)} Switching to ${fallback.id}.` };
          ({ model, server } = await unlessAborted(open(fallbackModel), signal));
          failures = [];
          refused = refusedOptions.get(model.id) ?? [];
        } else if (
          kind === 'credentials' &&
          !hasRenewed &&
          protocol.renewCredentials &&
          (await unlessAborted(protocol.renewCredentials(), signal))
        ) {
          hasRenewed = true;
        } else {
          const nextStep = (await unlessAborted(otherProtocol(failure, model, server), signal)) ?? failure.nextStep;
          const needsLogin = kind === 'credentials' || missingCredentials(model.id, workspace, settings.get());
          const unusedFallback = `The project's fallback model is at another provider, so it was not used. To allow it, pass --fallback-model ${fallbackModel}.`;
          const message = `${finalMessage({ ...failure, nextStep }, failures.length)}${couldTakeOver ? ` ${unusedFallback}` : ''}`;
          throw new (needsLogin ? CredentialsError : RequestError)(message, status, error);
        }
      }
    }
  }

  /** A project's fallback needs no trust at the provider of the `model` setting, but this request may be at another. */
  function isTrusted(fallbackModel: string): Promise<boolean> {
    return settings.verify(['fallbackModel'], fallbackModel).then(
      () => true,
      () => false,
    );
  }

  function diagnoseAndLearn(error: unknown, request: ModelRequest, model: ModelInfo, protocol: Protocol): Failure {
    try {
      return diagnose(error, request, model, protocol);
    } catch (thrown) {
      if (thrown instanceof RefusedFeatureError) directory.learnPlainProvider(model.provider);
      if (!(thrown instanceof ContextOverflowError)) throw thrown;
      if (thrown.window !== undefined) directory.learnWindow(model, thrown.window);
      if (model.id === directory.describe(request.model).id) throw thrown;
      // A passing failure of the first model is no reason to cut the conversation down.
      const nextStep = `The conversation is too long for the fallback model. Try ${request.model} again, or run /compact.`;
      return { kind: 'fatal', cause: thrown.message, nextStep };
    }
  }

  /** A missing path, at an address that the person gave, may mean that the server speaks another protocol. */
  async function otherProtocol(
    { status = 0, cause }: Failure,
    model: ModelInfo,
    { provider }: Server,
  ): Promise<string | undefined> {
    const isOwnAddress =
      provider === undefined ? model.provider === 'gateway' : provider.baseUrl !== provider.builtIn?.baseUrl;
    if (![404, 405, 501].includes(status) || !isOwnAddress || /\bmodel\b/i.test(cause)) return undefined;
    const { probeProtocols } = await import('./wrong-protocol.ts');
    return probeProtocols(model, http.for(provider)).catch(() => undefined);
  }

  async function refreshCache(request: ModelRequest, signal: AbortSignal): Promise<Charge> {
    const { model, server } = await open(request.model);
    if (server.protocol.refreshCache === undefined) throw new Error(`The cache of ${model.id} cannot be renewed.`);
    return server.protocol.refreshCache({ ...request, refusedOptions: refusedOptions.get(model.id) }, model, signal);
  }

  return { stream, refreshCache };
}
