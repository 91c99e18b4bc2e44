// What a server says of its own models.
import * as z from 'zod';
import { startOf, type HttpClient } from '../../../lib/http/client.ts';
import type { JsonObject } from '../../../lib/json.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { accessHeaders, requireKey } from '../auth/provider-key.ts';
import type { Listing } from '../describe.ts';
import { serverRoot, type NamedProvider } from '../../routes/named-provider.ts';

const LIST_MS = 3000;
const LOAD_MS = 300_000;
const MAX_LIST_BYTES = 32 * 2 ** 20;

const tokens = z.int().positive().optional().catch(undefined);
const words = z.array(z.string()).optional().catch(undefined);
const perToken = z.coerce
  .number()
  .min(0)
  .transform((usd) => Number((usd * 1e6).toPrecision(10)));

/** The list of OpenAI's and Anthropic's APIs, with what OpenRouter, vLLM, llama.cpp and others add to it. */
const openAiModel = z
  .object({
    id: z.string(),
    context_length: tokens,
    context_window: tokens,
    max_context_length: tokens,
    max_model_len: tokens,
    max_input_tokens: tokens,
    meta: z.object({ n_ctx: tokens }).optional().catch(undefined),
    top_provider: z.object({ max_completion_tokens: tokens }).optional().catch(undefined),
    architecture: z.object({ input_modalities: words }).optional().catch(undefined),
    supported_parameters: words,
    pricing: z
      .object({ prompt: perToken, completion: perToken, input_cache_read: perToken.optional() })
      .optional()
      .catch(undefined),
  })
  .transform(({ id, meta, pricing, ...model }): Listing => ({
    name: id,
    contextWindow:
      meta?.n_ctx ??
      model.max_model_len ??
      model.context_length ??
      model.context_window ??
      model.max_context_length ??
      model.max_input_tokens,
    maxOutputTokens: model.top_provider?.max_completion_tokens,
    price: pricing && {
      input: pricing.prompt,
      output: pricing.completion,
      cacheRead: pricing.input_cache_read ?? pricing.prompt,
    },
    reasoning: model.supported_parameters?.includes('reasoning'),
    images: model.architecture?.input_modalities?.includes('image'),
  }));

const geminiModel = z
  .object({ name: z.string(), inputTokenLimit: tokens, outputTokenLimit: tokens, thinking: z.boolean().optional() })
  .transform(({ name, inputTokenLimit, outputTokenLimit, thinking }): Listing => ({
    name: name.replace(/^models\//, ''),
    contextWindow: inputTokenLimit,
    maxOutputTokens: outputTokenLimit,
    reasoning: thinking,
  }));

/** Ollama's `data` is null while it has no model. */
const modelList = z.union([
  z.object({ data: z.array(openAiModel).nullable() }).transform(({ data }) => data ?? []),
  z.object({ models: z.array(geminiModel) }).transform(({ models }) => models),
]);

const ollamaModel = z.object({ capabilities: words });
const ollamaLoaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) });

/** Asks one provider's server. Its methods reject if that gives no usable answer. */
export class ServerModels {
  readonly #provider: NamedProvider;
  readonly #root: string;
  readonly #workspace: Workspace;
  readonly #http: HttpClient;

  constructor(provider: NamedProvider, workspace: Workspace, http: HttpClient) {
    this.#provider = provider;
    this.#root = serverRoot(provider);
    this.#workspace = workspace;
    this.#http = http;
  }

  async list(): Promise<Listing[]> {
    const { api, baseUrl } = this.#provider;
    const url =
      api === 'anthropic' ? `${this.#root}/v1/models` : `${baseUrl}/models${api === 'gemini' ? '?pageSize=1000' : ''}`;
    return modelList.parse(await this.#ask(url));
  }

  async find(name: string): Promise<Listing | undefined> {
    if (this.#provider.name === 'ollama') return this.#findInOllama(name);
    const listings = await this.list();
    // llama.cpp serves its one model under any name.
    const only = this.#provider.name === 'llamacpp' && listings.length === 1 ? listings[0] : undefined;
    return listings.find((listing) => listing.name === name) ?? only;
  }

  /** Ollama chooses a model's window when it loads it, and no request can change it, so this loads the model. */
  async #findInOllama(name: string): Promise<Listing> {
    const { capabilities } = ollamaModel.parse(await this.#ask(`${this.#root}/api/show`, { model: name }));
    await this.#ask(`${this.#root}/api/generate`, { model: name }, LOAD_MS);
    const { models } = ollamaLoaded.parse(await this.#ask(`${this.#root}/api/ps`));
    return {
      name,
      contextWindow: models.find((model) => [name, `${name}:latest`].includes(model.name))?.context_length,
      reasoning: capabilities?.includes('thinking'),
      images: capabilities?.includes('vision'),
    };
  }

  async #ask(url: string, question?: JsonObject, limitMs: number = LIST_MS): Promise<unknown> {
    const { status, body } = await this.#http.request(new URL(url), {
      ...(question && { method: 'POST', body: [Buffer.from(JSON.stringify(question))] }),
      headers: accessHeaders(this.#provider, requireKey(this.#provider, this.#workspace)),
      signal: AbortSignal.timeout(limitMs),
    });
    const text = await startOf(body, MAX_LIST_BYTES);
    if (status !== 200) throw new Error(`${url} answered ${status}`);
    return JSON.parse(text);
  }
}
