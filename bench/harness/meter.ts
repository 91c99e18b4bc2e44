// What requests would be billed by the Messages API, with its prompt cache, at the list prices of Opus 5.6.
import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import * as z from 'zod';
import type { RequestBody } from '../../src/host/model/scripted/request-rules.ts';
import { lazy } from '../../src/lib/async/lazy.ts';
import type { Call } from './agents.ts';
import { PEERS, type Packages } from './install.ts';
import { sum } from './numbers.ts';

/** Claude's tokenizer is not public. With this one (o200k), only the ratios between agents mean much. */
export const TOKENIZER: Packages = { 'gpt-tokenizer': '4.0.0' };

const USD_PER_MILLION = { input: 4, cacheRead: 0.2, cacheWrite: { '5m': 5, '1h': 8 }, output: 20 };
const TOKENS_AROUND_A_BLOCK = 4;

export type ReplyBlock = { text: string } | Call;
/** A block of a prompt or a reply, or the definition of a tool. */
type Part = Record<string, unknown>;

interface Tokenizer {
  countTokens(text: string, options: { disallowedSpecial: Set<string> }): number;
}

const tokenizer = lazy(() => createRequire(`${PEERS}/`)('gpt-tokenizer') as Tokenizer);
const resultContent = z.union([z.string().transform((text) => [{ text }]), z.array(z.looseObject({}))]).default([]);
const counted = new Map<string, number>();

function textOf(part: Part): string {
  if (part.type === 'tool_result') return resultContent.parse(part.content).map(textOf).join('\n');
  const text = part.text ?? part.thinking;
  if (typeof text === 'string') return text;
  return JSON.stringify(part.input ?? part, (key, value: unknown) => (key === 'cache_control' ? undefined : value));
}

function tokensIn(text: string): number {
  const tokens = counted.get(text) ?? tokenizer().countTokens(text, { disallowedSpecial: new Set() });
  counted.set(text, tokens);
  return tokens + TOKENS_AROUND_A_BLOCK;
}

export class Meter {
  readonly #cachedPrefixes = new Set<string>();
  #millionthsOfUsd = 0;

  get cents(): number {
    return this.#millionthsOfUsd / 1e4;
  }

  /** Bills a request and its reply. Returns the tokens of the request. */
  add(body: RequestBody, reply: ReplyBlock[]): number {
    const loadedTools = body.tools.filter((tool) => !tool.defer_loading);
    const parts = [...loadedTools, ...body.system, ...body.messages.flatMap(({ content }) => content)];
    const hash = createHash('sha1').update(body.model);
    let [total, known, marked] = [0, 0, 0];
    let ttl: '5m' | '1h' = '5m';
    for (const part of parts) {
      const text = textOf(part);
      total += tokensIn(text);
      const prefix = hash.update(text).copy().digest('base64');
      if (this.#cachedPrefixes.has(prefix)) known = total;
      const mark = part.cache_control;
      if (mark === undefined) continue;
      this.#cachedPrefixes.add(prefix);
      marked = total;
      ttl = mark.ttl ?? '5m';
    }
    const read = Math.min(known, marked);
    this.#millionthsOfUsd +=
      read * USD_PER_MILLION.cacheRead +
      (marked - read) * USD_PER_MILLION.cacheWrite[ttl] +
      (total - marked) * USD_PER_MILLION.input +
      sum(reply.map((block) => tokensIn(textOf({ ...block })))) * USD_PER_MILLION.output;
    return total;
  }
}
