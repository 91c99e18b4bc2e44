import type { IncomingHttpHeaders } from 'node:http';
import type { JsonObject } from '../../../src/lib/json.ts';
import type { Usage } from '../../../src/sdk/index.ts';
import type { ScriptedReply } from '../../../src/testing/index.ts';

export const APIS = ['anthropic', 'openai-responses', 'openai-chat', 'gemini'] as const;
export type Api = (typeof APIS)[number];

export type ChatDialect = 'openai' | 'deepseek' | 'openrouter';

/** One piece of a conversation, whatever protocol carried it. */
export type HistoryItem =
  | { kind: 'system' | 'user' | 'assistant'; text: string }
  /** Reasoning that came back in the form that its vendor reads. */
  | { kind: 'thinking'; text: string }
  | { kind: 'call'; name: string; input: unknown }
  | { kind: 'result'; text: string }
  | { kind: 'image'; mediaType: string; data: string };

export interface OfferedTool {
  name: string;
  description: string;
  /** Undefined for a tool that takes free text. */
  schema: JsonObject | undefined;
}

/** What a request asks of the model. */
export interface Prompt {
  model: string;
  /** The tools that the model can call now. */
  tools: OfferedTool[];
  history: HistoryItem[];
  /** In lower case. */
  effort: string | undefined;
  maxOutputTokens: number | undefined;
}

export interface VendorRequest extends Prompt {
  system: string;
  userTexts: string[];
  thinking: string[];
  images: { mediaType: string; data: string }[];
  /** The tool results since the model's last reply. */
  results: string[];
  key: string | undefined;
  headers: IncomingHttpHeaders;
  body: JsonObject;
  raw: string;
  /** `performance.now()` when the body had been read. */
  receivedAt: number;
  /** What the request is charged. */
  usage: Omit<Usage, 'output_tokens'>;
}

export type VendorStep = ScriptedReply | ((request: VendorRequest) => ScriptedReply | Promise<ScriptedReply>);

export interface VendorOptions {
  /** Answers once the queue is empty. By default with "Done." */
  otherwise?: VendorStep;
  /** In tokens, taken as four characters each. */
  contextWindow?: number;
  /** Reports cached tokens as the vendor would. By default all of them are plain input. */
  cache?: boolean;
  /** The only key that is accepted. By default any is, or none. The `anthropic` server does not check it. */
  key?: string;
  /** The names in the model list. The `anthropic` server has no list. */
  models?: string[];
  /** Whose Chat Completions to speak. OpenAI's own sends no reasoning text. */
  dialect?: ChatDialect;
  /** Called just before the end of a reply is sent. The `anthropic` server does not call it. */
  onReply?(request: VendorRequest): void;
}

export interface Vendor {
  api: Api;
  /** The origin. */
  url: string;
  /** What the vendor's SDK takes as its base: with `/v1` for OpenAI's protocols, and otherwise the origin. */
  baseUrl: string;
  /** The valid requests for a reply. */
  requests: VendorRequest[];
  /** Everything that arrived, model lists and wrong paths included. The `anthropic` server shows only `requests`. */
  traffic: { method: string; path: string; headers: IncomingHttpHeaders }[];
  /** The reason for each request that was refused as invalid. An overflow, a wrong key or a wrong path is not one. */
  refusals: string[];
  /** Queues replies, one for each request. */
  play(...steps: VendorStep[]): void;
  close(): void;
}

/** Adds the summaries of a prompt's history. */
export function describeRequest(
  prompt: Prompt,
  sent: Pick<VendorRequest, 'key' | 'headers' | 'body' | 'raw' | 'receivedAt' | 'usage'>,
): VendorRequest {
  const { history } = prompt;
  const texts = (kind: HistoryItem['kind'], items = history) =>
    items.flatMap((item) => (item.kind === kind && 'text' in item ? [item.text] : []));
  const lastReply = history.findLastIndex(({ kind }) => kind === 'call' || kind === 'assistant');
  return {
    ...prompt,
    ...sent,
    system: texts('system').join('\n'),
    userTexts: texts('user'),
    thinking: texts('thinking'),
    images: history.flatMap((item) => (item.kind === 'image' ? [{ mediaType: item.mediaType, data: item.data }] : [])),
    results: texts('result', history.slice(lastReply + 1)),
  };
}
