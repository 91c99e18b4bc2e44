import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { SentBlock } from '../../../src/host/model/scripted/reply.ts';
import type { JsonObject } from '../../../src/lib/json.ts';
import type { StopReason } from '../../../src/sdk/index.ts';
import type { ScriptedBlock, ScriptedFailure } from '../../../src/testing/index.ts';
import type { Prompt } from './contract.ts';

export interface HttpAnswer {
  status: number;
  headers?: Record<string, string>;
  /** An object is sent as JSON. */
  body: JsonObject | string;
}

/** A request that the vendor documents as invalid. */
export class Refusal extends Error {
  readonly answer: HttpAnswer;

  constructor(message: string, answer: HttpAnswer) {
    super(message);
    this.answer = answer;
  }
}

export interface Reply {
  blocks: SentBlock[];
  stop: StopReason;
  /** `input` includes `cached`, and `output` includes `reasoning`. */
  tokens: { input: number; cached: number; output: number; reasoning: number };
  /** After the blocks, `error` reports an overload and `cut` sends nothing more. */
  ending: 'complete' | 'error' | 'cut';
}

/** A valid request, and the ways to answer it. */
export interface Exchange {
  prompt: Prompt;
  /** The parts of the prompt in the order in which the model reads them. The first holds what selects a cache. */
  cacheParts: unknown[];
  /** The pieces of the response's body. */
  stream(reply: Reply): Iterable<string>;
  overflow(tokens: number, limit: number): HttpAnswer;
}

/** What differs between the vendors' servers. */
export interface Protocol {
  basePath: string;
  route(method: string, url: URL): 'generate' | 'models' | undefined;
  keyOf(headers: IncomingHttpHeaders, url: URL): string | undefined;
  /** Throws a `Refusal` for an invalid request. */
  accept(body: JsonObject, url: URL): Exchange;
  modelList(names: string[], contextWindow: number): JsonObject;
  failure(failure: ScriptedFailure): HttpAnswer;
  wrongKey(key: string | undefined): HttpAnswer;
  notFound(method: string, url: URL): HttpAnswer;
}

export function randomHex(length: number): string {
  return randomBytes(length).toString('hex').slice(0, length);
}

/** A call's input as the text that the model wrote. */
export function inputText({ input = {} }: Extract<ScriptedBlock, { tool: string }>): string {
  return typeof input === 'string' ? input : JSON.stringify(input);
}

/** Short pieces, so that even a small input needs joining. */
export function fragments(text: string): string[] {
  return text.match(new RegExp(`.{1,${Math.max(12, Math.ceil(text.length / 50))}}`, 'gsu')) ?? [];
}
