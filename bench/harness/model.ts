// The tests' scripted servers, seen alike for every protocol, with the time of each request and reply.
import { setTimeout as sleep } from 'node:timers/promises';
import { boundPrefix, type RequestBody } from '../../src/host/model/scripted/request-rules.ts';
import type { ScriptedReply } from '../../src/host/model/scripted/reply.ts';
import { startScriptedModel, type ReceivedRequest } from '../../src/host/model/scripted/server.ts';
import { startVendor, type Api, type VendorRequest } from '../../test/support/vendors/index.ts';

/** The model's reply when its script has run out. */
export const LAST_REPLY = 'The task is over.';

/** One request of the agent's own loop. The times are from `performance.now()`. */
export interface Exchange {
  receivedAt: number;
  repliedAt: number;
  /** The results of the calls in the reply before. Only the Messages API says which have failed. */
  results: { text: string; isError?: boolean }[];
}

export interface ModelRequest extends Omit<Exchange, 'repliedAt'> {
  /** A request for a title or a summary, which takes no step of the script. */
  isSideRequest: boolean;
  /** The tools, the system prompt and the history. */
  prompt(): string;
  /** Only on the Messages API. */
  body?: RequestBody;
}

export type Step = ScriptedReply | ((request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>);

export interface Model {
  url: string;
  /** Why each invalid request was refused. */
  refusals: string[];
  /** Answers the side requests. */
  onSideRequest: Step;
  /** Answers once the script has run out. */
  otherwise: Step;
  /** Replaces the script. Returns a list that grows with each request from now on. */
  play(...steps: Step[]): Exchange[];
  close(): void;
}

/** A reply that the model takes some time over. */
export function after(ms: number, reply: ScriptedReply): Step {
  return () => sleep(ms, reply);
}

/** The agent's own time after each reply: from its end to the arrival of the next request. */
export function delaysOf(exchanges: Exchange[]): number[] {
  return exchanges.flatMap(({ repliedAt }, index) => {
    const next = exchanges[index + 1];
    return next ? [next.receivedAt - repliedAt] : [];
  });
}

export function delayAfter(exchanges: Exchange[], step: number): number {
  return delaysOf(exchanges)[step] ?? Number.NaN;
}

/** Whether a result of that step's calls has the text. */
export function hasResult(exchanges: Exchange[], step: number, text: string): boolean {
  return exchanges[step + 1]?.results.some((result) => result.text.includes(text)) ?? false;
}

/** An agent that skipped the work would look fast. */
export function expectResult(exchanges: Exchange[], step: number, text: string): void {
  if (hasResult(exchanges, step, text)) return;
  const results = exchanges[step + 1]?.results ?? [];
  throw new Error(`No result of step ${step} shows "${text}": ${JSON.stringify(results).slice(0, 500)}`);
}

export function expectNoFailedCall(exchanges: Exchange[]): void {
  const failure = exchanges.flatMap(({ results }) => results).find(({ isError }) => isError);
  if (failure) throw new Error(`A call failed: ${failure.text.slice(0, 500)}`);
}

export async function startModel(api: Api): Promise<Model> {
  let steps: Step[] = [];
  let exchanges: Exchange[] = [];
  const exchangeOf = new WeakMap<object, Exchange>();

  function answer(received: object, request: ModelRequest): ScriptedReply | Promise<ScriptedReply> {
    const step = request.isSideRequest ? model.onSideRequest : (steps.shift() ?? model.otherwise);
    if (!request.isSideRequest) {
      const exchange = { receivedAt: request.receivedAt, repliedAt: Number.NaN, results: request.results };
      exchanges.push(exchange);
      exchangeOf.set(received, exchange);
    }
    return typeof step === 'function' ? step(request) : step;
  }

  function onReply(received: object): void {
    const exchange = exchangeOf.get(received);
    if (exchange) exchange.repliedAt = performance.now();
    // Requests that were kept would have this process collect garbage while it times an agent.
    server.requests.length = 0;
  }

  const server =
    api === 'anthropic'
      ? await startScriptedModel({ onReply, otherwise: (request) => answer(request, fromMessages(request)) })
      : await startVendor(api, { onReply, otherwise: (request) => answer(request, fromVendor(request)) });
  const model: Model = {
    url: 'baseUrl' in server ? server.baseUrl : server.url,
    refusals: server.refusals,
    onSideRequest: 'A summary.',
    otherwise: LAST_REPLY,
    play(...script) {
      steps = script;
      return (exchanges = []);
    },
    close: () => server.close(),
  };
  return model;
}

const asksForSummary = (text = ''): boolean => text.includes('detailed summary');

function fromMessages({ body, receivedAt, results }: ReceivedRequest): ModelRequest {
  const mayCall = body.tools.length > 0 && body.tool_choice?.type !== 'none';
  const isSideRequest = !mayCall || (body.messages.at(-1)?.content ?? []).some(({ text }) => asksForSummary(text));
  return { receivedAt, results, isSideRequest, body, prompt: () => boundPrefix(body) };
}

function fromVendor({ raw, receivedAt, results, tools, userTexts }: VendorRequest): ModelRequest {
  const isSideRequest = tools.length === 0 || asksForSummary(userTexts.at(-1));
  return { receivedAt, results: results.map((text) => ({ text })), isSideRequest, prompt: () => raw };
}
