// Names the protocol of a server that does not speak the one that it was addressed in.
import type { HttpClient } from '../../lib/http/client.ts';
import type { ModelApiName, ModelInfo } from '../../sdk/index.ts';

const PROBE_MS = 3000;

interface Traits {
  title: string;
  /** What the start of its reply holds. */
  mark: RegExp;
  /** Below the server's root: its base URL, and from there a request's path. */
  base: string;
  path: string;
}

const TRAITS: Record<ModelApiName, Traits> = {
  'openai-chat': {
    title: "OpenAI's Chat Completions API",
    mark: /"choices"\s*:/,
    base: '/v1',
    path: '/chat/completions',
  },
  'openai-responses': {
    title: "OpenAI's Responses API",
    mark: /"(type|object)"\s*:\s*"response[."]/,
    base: '/v1',
    path: '/responses',
  },
  anthropic: {
    title: "Anthropic's Messages API",
    mark: /"type"\s*:\s*"message_start"/,
    base: '',
    path: '/v1/messages',
  },
  gemini: { title: "Google's Gemini API", mark: /"candidates"\s*:/, base: '/v1beta', path: '/models' },
};
const BY_PREFERENCE: ModelApiName[] = ['openai-chat', 'openai-responses', 'anthropic', 'gemini'];

/** The error for a reply that is in another protocol, or is no stream at all. */
export function mismatchIn(start: string, host: string, model: ModelInfo): Error | undefined {
  const api = BY_PREFERENCE.find((name) => TRAITS[name].mark.test(start));
  if (api !== undefined && api !== model.api)
    return new Error(`${host} speaks ${TRAITS[api].title}. ${advice(api, model)}`);
  const kind = /^\s*</.test(start) ? 'a web page' : /^\s*[{[]/.test(start) ? 'plain JSON' : undefined;
  if (kind === undefined) return undefined;
  return new Error(`${host} answered with ${kind} in place of an event stream. Check the base URL.`);
}

/** After a 404, finds the paths that the server does have. It is sent an empty object, with no key. */
export async function probeProtocols(model: ModelInfo, http: HttpClient): Promise<string | undefined> {
  const root = rootOf(model);
  async function exists(url: string): Promise<boolean> {
    const { status, body } = await http.request(new URL(url), {
      // Gemini's other paths hold a model's name, so its list stands for them.
      ...(!url.endsWith('/models') && { method: 'POST', body: [Buffer.from('{}')] }),
      headers: { 'content-type': 'application/json' },
      signal: AbortSignal.timeout(PROBE_MS),
    });
    body.destroy();
    return status !== 404 && status !== 405 && status !== 501 && (status < 300 || status >= 400);
  }
  const own = TRAITS[model.api];
  const ownBase = model.api.startsWith('openai') ? model.baseUrl : `${root}${own.base}`;
  if (await exists(`${ownBase}${own.path}`)) return undefined;
  // The same protocol comes first, in case the base URL only lacks its version.
  for (const api of new Set([model.api, ...BY_PREFERENCE])) {
    const { title, base, path } = TRAITS[api];
    if (await exists(`${root}${base}${path}`)) return `It speaks ${title}. ${advice(api, model)}`;
  }
  return undefined;
}

function rootOf({ baseUrl = '' }: ModelInfo): string {
  return baseUrl.replace(/\/v1(beta)?$/, '');
}

function advice(api: ModelApiName, model: ModelInfo): string {
  const baseUrl = `${rootOf(model)}${TRAITS[api].base}`;
  const isNamed = model.id !== model.name;
  const provider = isNamed ? model.provider : 'custom';
  const setting = `"providers": ${JSON.stringify({ [provider]: { api, baseUrl } })}`;
  return isNamed
    ? `Change its entry in your settings to ${setting}.`
    : `Put ${setting} in your settings, store any key with "claw login ${provider}", and use --model ${provider}/<name>.`;
}
