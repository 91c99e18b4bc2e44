import {
  NO_SPENDING,
  type Host,
  type SessionEvent,
  type Spending,
  type TurnEnd,
  type Usage,
} from '../../../sdk/index.ts';
import { modelUsage } from '../headless/json-output.ts';

/** Counts as the SDK's results do: `usage` is the main agent's in one turn, and the rest are running totals of all agents. */
export class SpendingReport {
  readonly #host: Host;
  readonly #byModel = new Map<string, Spending>();
  #turnUsage = NO_SPENDING.usage;

  constructor(host: Host) {
    this.#host = host;
  }

  observe(event: SessionEvent): void {
    if (event.parentCallId !== undefined) return;
    if (event.type === 'reply') this.#turnUsage = addUsage(this.#turnUsage, event.reply.usage);
    if (event.type === 'conversation' && ['clear', 'resume'].includes(event.cause)) this.#byModel.clear();
  }

  /** The fields for the turn's result. Programs do arithmetic with a cost, so a model with no known price adds 0. */
  endTurn({ byModel }: TurnEnd): object {
    const { model, conversation } = this.#host;
    for (const [name, spent] of Object.entries(byModel)) this.#byModel.set(name, add(this.#byModel.get(name), spent));
    const entries = Array.from(this.#byModel, ([name, spent]) => {
      const { contextWindow, maxOutputTokens } = model.describe(name);
      const unpriced = spent.costUsd === null && { costUSD: 0, costBasis: 'unknown' };
      return [
        name,
        { ...modelUsage(spent), ...unpriced, webSearchRequests: 0, contextWindow, maxOutputTokens },
      ] as const;
    });
    const knownCost = this.#byModel.values().reduce((total, { costUsd }) => total + (costUsd ?? 0), 0);
    const usage = this.#turnUsage;
    this.#turnUsage = NO_SPENDING.usage;
    return {
      total_cost_usd: conversation.status().costUsd ?? knownCost,
      usage,
      modelUsage: Object.fromEntries(entries),
    };
  }
}

function add({ requests, usage, costUsd }: Spending = NO_SPENDING, more: Spending): Spending {
  return {
    requests: requests + more.requests,
    costUsd: costUsd === null || more.costUsd === null ? null : costUsd + more.costUsd,
    usage: addUsage(usage, more.usage),
  };
}

function addUsage(usage: Usage, more: Usage): Usage {
  const total = (key: keyof Usage): number => usage[key] + more[key];
  return {
    input_tokens: total('input_tokens'),
    output_tokens: total('output_tokens'),
    cache_creation_input_tokens: total('cache_creation_input_tokens'),
    cache_read_input_tokens: total('cache_read_input_tokens'),
  };
}
