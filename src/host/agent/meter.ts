import { unlessAborted } from '../../lib/async/abort.ts';
import { NO_SPENDING, type Reply, type Spending, type ToolCall } from '../../sdk/index.ts';
import type { Charge, ModelClient, ModelRequest } from '../model/contract.ts';
import { addRequest } from '../model/cost.ts';

const DEFAULT_MAX_REQUESTS = 10_000;

export class LimitError extends Error {
  readonly reason: 'max_turns' | 'max_budget';

  constructor(reason: LimitError['reason'], message: string) {
    super(`${message} The work so far is saved: go on with --continue.`);
    this.reason = reason;
  }
}

export interface SpendingLimits {
  maxTurns?: number;
  maxBudgetUsd?: number;
}

/** Counts all that one prompt spends, with its subagents and summaries, and enforces its limits. */
export class Meter {
  spending: Spending = NO_SPENDING;
  readonly byModel: Record<string, Spending> = {};
  apiDurationMs = 0;
  readonly denials: ToolCall[] = [];
  #subagents = 0;
  /** Requests count as they start, so that parallel subagents cannot pass the limit together. */
  #begun: number;
  readonly #maxRequests: number;
  readonly #maxBudgetUsd: number | undefined;
  /** What the session's earlier prompts took of the budget. */
  readonly #earlierUsd: number;

  constructor({ maxTurns, maxBudgetUsd }: SpendingLimits, earlierUsd = 0, earlierRequests = 0) {
    this.#begun = earlierRequests;
    this.#maxRequests = maxTurns ?? DEFAULT_MAX_REQUESTS;
    this.#maxBudgetUsd = maxBudgetUsd;
    this.#earlierUsd = earlierUsd;
  }

  /** The client's stream, refused past a limit and otherwise counted. */
  async *stream(client: ModelClient, request: ModelRequest, signal: AbortSignal): ReturnType<ModelClient['stream']> {
    await unlessAborted(client.prepare(request.model), signal);
    this.#checkRequests();
    this.#checkBudget(client, request.model);
    const startedAt = Date.now();
    let reply: Reply | undefined;
    this.#begun++;
    try {
      for await (const event of client.stream(request, signal)) {
        if (event.type === 'reply') this.#count((reply = event.reply), true);
        if (event.type === 'unfinished') this.#count(event, false);
        if (event.type === 'retry') this.#checkBudget(client, request.model);
        yield event;
      }
    } finally {
      if (reply === undefined) this.#begun--;
      this.apiDurationMs += Date.now() - startedAt;
    }
  }

  /** For a turn that goes on with this one's prompt, and so within what is left of its requests. */
  continuation(earlierUsd: number): Meter {
    return new Meter({ maxTurns: this.#maxRequests, maxBudgetUsd: this.#maxBudgetUsd }, earlierUsd, this.#begun);
  }

  get isSpent(): boolean {
    return this.#begun >= this.#maxRequests || this.#spentUsd >= (this.#maxBudgetUsd ?? Infinity);
  }

  get #spentUsd(): number {
    return this.#earlierUsd + (this.spending.costUsd ?? 0);
  }

  /** Its cost counts, but it is no step towards the limit of requests. */
  async refreshCache(client: ModelClient, request: ModelRequest, signal: AbortSignal): Promise<Charge> {
    this.#checkBudget(client, request.model);
    const charge = await client.refreshCache(request, signal);
    this.#count(charge, false);
    return charge;
  }

  countDenial(call: ToolCall): void {
    this.denials.push(call);
  }

  get subagents(): number {
    return this.#subagents;
  }

  countSubagent(): void {
    this.#subagents++;
  }

  /** Only a complete reply counts as a request. */
  #count(spent: Charge, isComplete: boolean): void {
    const add = (total: Spending): Spending => ({
      ...addRequest(total, spent),
      requests: total.requests + Number(isComplete),
    });
    this.spending = add(this.spending);
    this.byModel[spent.model] = add(this.byModel[spent.model] ?? NO_SPENDING);
  }

  #checkRequests(): void {
    if (this.#begun < this.#maxRequests) return;
    throw new LimitError('max_turns', `Stopped at the limit of ${this.#maxRequests} model requests (--max-turns).`);
  }

  #checkBudget(client: ModelClient, model: string): void {
    if (this.#maxBudgetUsd === undefined) return;
    const { costUsd } = this.spending;
    if (costUsd === null || client.describe(model).price === undefined) {
      throw new Error(
        `--max-budget-usd cannot be kept, because the price of ${model} is unknown. Use --max-turns instead.`,
      );
    }
    const spentUsd = this.#spentUsd;
    if (spentUsd < this.#maxBudgetUsd) return;
    throw new LimitError(
      'max_budget',
      `Stopped at $${spentUsd.toFixed(4)}, past the budget of $${this.#maxBudgetUsd}.`,
    );
  }
}
