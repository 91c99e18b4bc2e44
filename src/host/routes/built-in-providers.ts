import type { ModelApiName } from '../../sdk/index.ts';

export interface BuiltInProvider {
  api: ModelApiName;
  baseUrl: string;
  /** The first that is set holds the key. */
  keyVariables: readonly string[];
  urlVariable: string;
  /** Listed first, where the first by name would be an odd choice. */
  usualModel?: string;
  /** A server that people run themselves. It needs no key, and lists its own models. */
  isLocal?: true;
}

function hosted(prefix: string, api: ModelApiName, baseUrl: string): BuiltInProvider {
  return { api, baseUrl, keyVariables: [`${prefix}_API_KEY`], urlVariable: `${prefix}_BASE_URL` };
}

function local(prefix: string, port: number): BuiltInProvider {
  return { ...hosted(prefix, 'openai-chat', `http://127.0.0.1:${port}/v1`), isLocal: true };
}

/** Besides `anthropic`, which is wherever a name with no provider goes. */
export const BUILT_IN_PROVIDERS: ReadonlyMap<string, BuiltInProvider> = new Map([
  ['openai', { ...hosted('OPENAI', 'openai-responses', 'https://api.openai.com/v1'), usualModel: 'gpt-5.5' }],
  [
    'google',
    {
      ...hosted('GOOGLE_GEMINI', 'gemini', 'https://generativelanguage.googleapis.com/v1beta'),
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
      usualModel: 'gemini-pro-latest',
    },
  ],
  ['openrouter', hosted('OPENROUTER', 'openai-chat', 'https://openrouter.ai/api/v1')],
  ['deepseek', hosted('DEEPSEEK', 'openai-chat', 'https://api.deepseek.com')],
  ['xai', hosted('XAI', 'openai-responses', 'https://api.x.ai/v1')],
  ['mistral', hosted('MISTRAL', 'openai-chat', 'https://api.mistral.ai/v1')],
  ['groq', hosted('GROQ', 'openai-chat', 'https://api.groq.com/openai/v1')],
  ['cerebras', hosted('CEREBRAS', 'openai-chat', 'https://api.cerebras.ai/v1')],
  ['together', hosted('TOGETHER', 'openai-chat', 'https://api.together.ai/v1')],
  ['fireworks', hosted('FIREWORKS', 'openai-chat', 'https://api.fireworks.ai/inference/v1')],
  ['moonshotai', hosted('MOONSHOT', 'openai-chat', 'https://api.moonshot.ai/v1')],
  ['zai', hosted('ZAI', 'openai-chat', 'https://api.z.ai/api/coding/paas/v4')],
  ['ollama', { ...local('OLLAMA', 11_434), urlVariable: 'OLLAMA_HOST' }],
  ['llamacpp', local('LLAMACPP', 8080)],
  ['lmstudio', local('LMSTUDIO', 1234)],
  ['vllm', local('VLLM', 8000)],
]);
