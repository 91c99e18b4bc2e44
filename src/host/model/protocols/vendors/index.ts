// OpenAI's Responses and Chat Completions APIs and Gemini's, through pi-ai. claw's own HTTP client carries the requests.
import type { ProviderStreams, SimpleStreamOptions } from '@earendil-works/pi-ai';
import { estimateContextTokens } from '@earendil-works/pi-ai/utils/estimate';
import type { HttpClient } from '../../../../lib/http/client.ts';
import type { ModelInfo, Workspace } from '../../../../sdk/index.ts';
import { accessHeaders, keyAdvice, requireKey } from '../../auth/provider-key.ts';
import { ContextOverflowError, type ModelEvent, type ModelRequest } from '../../contract.ts';
import { catalogEntry } from '../../listings/catalog.ts';
import type { NamedProvider } from '../../../routes/named-provider.ts';
import type { Exchange, Protocol } from '../protocol.ts';
import { libraryModel, type LibraryApi } from './model.ts';
import { readReply } from './reply.ts';
import { avoidOptions } from './request-options.ts';
import { transcriptOf } from './transcript.ts';
import { Transport } from './transport.ts';

const STREAMS: Record<LibraryApi, () => Promise<Pick<ProviderStreams, 'streamSimple'>>> = {
  'openai-responses': () => import('@earendil-works/pi-ai/api/openai-responses'),
  'openai-completions': () => import('@earendil-works/pi-ai/api/openai-completions'),
  'mistral-conversations': () => import('@earendil-works/pi-ai/api/mistral-conversations'),
  'google-generative-ai': () => import('@earendil-works/pi-ai/api/google-generative-ai'),
};

/** A server may count this much more than the estimate. */
const ESTIMATE_MARGIN = 1.2;

export function vendorProtocol(provider: NamedProvider, workspace: Workspace, http: HttpClient): Protocol {
  const { host } = new URL(provider.baseUrl);

  async function* send(exchange: Exchange): AsyncGenerator<ModelEvent, void> {
    const { request, model, signal } = exchange;
    const transport = new Transport(http, accessHeaders(provider, requireKey(provider, workspace)), exchange);
    const effort = effortOf(request, model);
    const target = libraryModel(provider, model, await catalogEntry(provider, model.name), effort !== undefined);
    const { streamSimple } = await STREAMS[target.api]();
    const transcript = transcriptOf(request, model, target);
    const { tokens } = estimateContextTokens(transcript);
    const { contextWindow, maxOutputTokens } = model;
    // Ollama would drop a part of the prompt without a word.
    if (provider.name === 'ollama' && !model.isWindowAssumed && tokens > contextWindow) {
      throw new ContextOverflowError(
        `${host} gives ${model.name} ${contextWindow} tokens, and the prompt has about ${tokens}`,
      );
    }
    const room = Math.max(contextWindow / 10, contextWindow - tokens * ESTIMATE_MARGIN);
    const options: SimpleStreamOptions = {
      signal,
      fetch: transport.fetch,
      // The transport adds the key, and does its own retries and timeouts.
      apiKey: 'sk-unused',
      maxRetries: 0,
      timeoutMs: 2 ** 31 - 1,
      maxTokens: Math.floor(Math.min(maxOutputTokens, room)),
      reasoning: effort,
      toolChoice: request.tools.length > 0 ? request.toolChoice : undefined,
      cacheRetention: request.cacheTtl === undefined ? 'none' : 'short',
      sessionId: request.conversationId,
      onPayload: (payload) => avoidOptions(payload, request.refusedOptions),
    };
    yield* readReply(streamSimple(target, transcript, options), exchange, transport);
  }

  return {
    host,
    get credentialsAdvice() {
      return keyAdvice(provider, workspace);
    },
    send,
  };
}

/** Given none, the library would switch reasoning off. A model that may not reason gets one only if the person chose it. */
function effortOf({ effort, effortChanges }: ModelRequest, { reasons }: ModelInfo): SimpleStreamOptions['reasoning'] {
  const chosen = effortChanges?.at(-1)?.effort ?? effort;
  return reasons === false ? undefined : (chosen ?? (reasons && 'medium'));
}
