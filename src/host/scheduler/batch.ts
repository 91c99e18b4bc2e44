import { messageOf } from '../../lib/errors.ts';
import { pathFields, textsIn } from '../../lib/schema/field-paths.ts';
import type { ToolCall } from '../../sdk/index.ts';
import { admit, check, type Admitted, type Refused } from './admission.ts';
import { summarizeCall } from './call-summary.ts';
import type { CallOutcome, CallRecorder, SchedulerDependencies } from './contract.ts';
import { parsedInput } from './input.ts';
import { cancellationBy, isSafe, isSpared, type Cancellation } from './ordering.ts';
import { concludeRefusal, concludeRun } from './outcome.ts';
import { CallRunner, INTERRUPTED, type RunResult } from './runner.ts';

interface Running {
  admitted: Admitted;
  result: Promise<RunResult>;
}

/** Schedules the calls of one reply: safe ones side by side, and each other one alone, in order. */
export class ToolCallBatch {
  readonly #deps: SchedulerDependencies;
  readonly #turn: AbortSignal;
  readonly #controller = new AbortController();
  readonly #runner: CallRunner;
  /** What started while the reply streamed. Undefined means that the call has to wait after all. */
  readonly #early = new Map<string, Promise<Running | undefined>>();
  #canStartEarly: Promise<boolean> | undefined = Promise.resolve(true);
  readonly #announced = new Set<string>();
  /** Once set, every call that has not begun gets this error. */
  #refusal: string | undefined;
  #lastCall: ToolCall | undefined;
  readonly #cancellations: Cancellation[] = [];

  constructor(deps: SchedulerDependencies, turn: AbortSignal) {
    this.#deps = deps;
    this.#turn = turn;
    this.#runner = new CallRunner(deps, this.#controller.signal, (callId, text) => {
      if (this.#announced.has(callId)) deps.emit({ type: 'tool_progress', callId, text });
    });
    turn.addEventListener('abort', this.abort);
    if (turn.aborted) this.abort();
  }

  /** Stops what started early, and forgets it. */
  readonly abort = (): void => {
    this.#turn.removeEventListener('abort', this.abort);
    this.#controller.abort();
  };

  /** The reply still streams, and this call is complete. A harmless one may start. */
  startEarly(call: ToolCall): void {
    if (!this.#isLocalRead(call) || this.#deps.hasPreToolUseHooks()) this.#canStartEarly = undefined;
    const running = this.#canStartEarly?.then(async (canStart) => {
      const checked = canStart
        ? await check(call, this.#deps, this.#controller.signal).catch(() => undefined)
        : undefined;
      if (checked === undefined || 'refusal' in checked || checked.decision.behavior === 'ask') return undefined;
      return { admitted: checked, result: this.#runner.run(checked) };
    });
    if (running === undefined) return;
    this.#early.set(call.id, running);
    this.#canStartEarly = running.then((started) => started !== undefined);
  }

  /** Runs the calls, or with `refusal` gives each that error instead. Either way, each ends exactly once. */
  async runAll(calls: readonly ToolCall[], recorder: CallRecorder, refusal?: string): Promise<CallOutcome[]> {
    this.#refusal = refusal;
    this.#lastCall = recorder.isReply ? calls.at(-1) : undefined;
    if (refusal !== undefined) this.abort();
    const outcomes: Promise<CallOutcome>[] = [];
    const batch: Promise<unknown>[] = [];
    try {
      for (const call of calls) {
        const isBarrier = !isSafe(call, this.#deps);
        if (isBarrier) await Promise.all(batch.splice(0));
        const { outcome } = await this.#begin(call, recorder);
        // A failure to record is thrown below. Until then it must not count as unhandled.
        outcome.catch(this.abort);
        outcomes.push(outcome);
        if (isBarrier) await outcome;
        else batch.push(outcome);
      }
      return await Promise.all(outcomes);
    } finally {
      this.#turn.removeEventListener('abort', this.abort);
    }
  }

  /** Resolves once the call is running or refused, so that questions come one at a time and in order. */
  async #begin(call: ToolCall, recorder: CallRecorder): Promise<{ outcome: Promise<CallOutcome> }> {
    const summary = await this.#announce(call);
    const early = this.#refusal === undefined ? await this.#early.get(call.id) : undefined;
    const begun = early ?? (await this.#start(call, recorder));
    return { outcome: this.#end(call, summary, begun, recorder) };
  }

  /** Resolves to the call's summary. */
  async #announce(call: ToolCall): Promise<string> {
    const tool = this.#deps.tools.find(call.name);
    const input = await parsedInput(tool, call.input);
    const summary = summarizeCall(input, tool?.manifest, this.#deps.workspace.cwd);
    const found = input === call.input ? {} : { paths: textsIn(input, pathFields(tool?.manifest.access)) };
    this.#announced.add(call.id);
    this.#deps.emit({ type: 'tool_start', call, summary, ...found, display: tool?.manifest.display });
    return summary;
  }

  async #start(call: ToolCall, recorder: CallRecorder): Promise<Running | Refused> {
    const { signal } = this.#controller;
    if (this.#refusal !== undefined || signal.aborted) return { refusal: this.#refusal ?? INTERRUPTED };
    for (const cancellation of this.#cancellations) {
      if (await isSpared(call, cancellation, this.#deps)) continue;
      return { refusal: `Cancelled, because ${cancellation.reason}` };
    }
    const admitted = await admit(call, this.#deps, signal).catch((error: unknown): Refused => ({
      refusal: messageOf(error),
    }));
    if (signal.aborted) return { refusal: INTERRUPTED };
    if ('refusal' in admitted) return admitted;
    if (!this.#isLocalRead(call)) recorder.starting(call);
    return { admitted, result: this.#runner.run(admitted) };
  }

  async #end(call: ToolCall, summary: string, begun: Running | Refused, recorder: CallRecorder): Promise<CallOutcome> {
    const conclusion = 'refusal' in begun ? concludeRefusal(call, begun, this.#deps) : await this.#conclude(begun);
    const outcome = { ...conclusion, summary };
    if (outcome.halt !== undefined) this.#refusal ??= `Cancelled, because a hook ended the turn: ${outcome.halt}`;
    const tool = this.#deps.tools.find(call.name)?.manifest;
    if (outcome.result.isError && tool?.cancelsSiblings) this.#cancellations.push(cancellationBy(tool));
    this.#announced.delete(call.id);
    this.#deps.emit({ type: 'tool_end', call, summary, result: outcome.result, display: tool?.display });
    recorder.ended(outcome);
    return outcome;
  }

  async #conclude(running: Running): Promise<Omit<CallOutcome, 'summary'>> {
    const result = await running.result;
    const reason = result.output.cancelsRest;
    if (reason !== undefined) this.#cancellations.push({ reason, spares: 'reading commands' });
    return concludeRun(
      running.admitted,
      { ...result, endsStep: running.admitted.call.id === this.#lastCall?.id },
      this.#deps,
      this.#controller.signal,
    );
  }

  /** Whether running the call and dropping its result would leave no trace. */
  #isLocalRead({ name }: ToolCall): boolean {
    const tool = this.#deps.tools.find(name)?.manifest;
    if (tool === undefined || tool.inHost || tool.uses?.length) return false;
    if (tool.access?.url !== undefined || tool.domains?.length) return false;
    return tool.concurrencySafe === true && tool.requiredPermission === 'read-only';
  }
}
