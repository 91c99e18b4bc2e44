import type { HookReply, Reply, StopReason } from '../../sdk/index.ts';
import { ContextOverflowError, RefusedMediaError } from '../model/contract.ts';
import type { CallOutcome } from '../scheduler/contract.ts';
import { AnswerTracker } from './answer-tracker.ts';
import { compact, isNearlyFull } from './compaction.ts';
import type { Agent } from './contract.ts';
import { updateEffort } from './effort.ts';
import { promptExceedsWindow, PromptTooLongError } from './prompt-size.ts';
import { RepetitionGuard } from './repetition.ts';
import { retryIfStale } from './stale-prefix.ts';
import { step, type Step } from './step.ts';
import { HookStopError, StopError } from './stop-error.ts';
import { ThinkingLimitGuard } from './thinking-limit.ts';
import { TruncationDetector } from './truncation.ts';
import { warnOfUnseenImages } from './unseen-images.ts';

/** How often in a row a reply may be unfinished, or a hook may send the agent back to work. */
const MAX_CONTINUATIONS = 8;
/** Each compaction after an overflow cuts deeper than the one before. */
const MAX_OVERFLOWS = 3;

const CONTINUATIONS: Partial<Record<StopReason, string>> = {
  max_tokens: 'Your reply was cut at the output limit. Go on from where it stopped.',
  model_context_window_exceeded: 'Your reply was cut because the context was full. Go on from where it stopped.',
  pause_turn: 'Go on.',
  schema_enforcement_failed: 'Your reply did not match its schema. Try again.',
};

export interface Answer {
  text: string;
  stopReason: StopReason;
}

export interface LoopOptions {
  /** Set where the answer comes through a tool, so that an empty last reply is in order. */
  answersByTool?: boolean;
  /** Runs after each step. It resolves to whether prompts that were typed meanwhile are now in the history. */
  afterStep?(outcomes: readonly CallOutcome[]): Promise<boolean>;
  /** Asks the hooks whether the agent may stop. */
  beforeStop(lastText: string, continuing: boolean): Promise<HookReply>;
}

/** Asks the model and runs its calls until it is done. It throws on an interrupt, a limit or a failure. */
export async function runLoop(agent: Agent, options: LoopOptions, signal: AbortSignal): Promise<Answer> {
  const repetition = new RepetitionGuard();
  const truncation = new TruncationDetector(agent.events);
  const thinkingLimit = new ThinkingLimitGuard(agent.events);
  const answer = new AnswerTracker();
  let continuations = 0;
  let isHookDriven = false;
  let isFull = false;

  for (;;) {
    signal.throwIfAborted();
    if (isFull || isNearlyFull(agent)) await compact(agent, { trigger: 'auto' }, signal);
    const taken = await stepWithinWindow(agent, signal);
    const { reply, outcomes, expectedTokens } = taken;
    signal.throwIfAborted();
    truncation.observe(expectedTokens, reply.usage);
    throwIfEnded(reply, outcomes);
    const { stopReason } = reply;
    isFull = stopReason === 'model_context_window_exceeded';

    let instruction = thinkingLimit.observe(reply) ?? CONTINUATIONS[stopReason];
    let objection: string | undefined;
    answer.observe(taken, instruction !== undefined);
    const isSteered = await options.afterStep?.(outcomes);
    if (instruction === undefined && (outcomes.length > 0 || isSteered)) {
      continuations = 0;
      answer.noteProgress();
      instruction = repetition.observe(outcomes);
    } else {
      if (!options.answersByTool) instruction ??= answer.reminder();
      if (instruction === undefined) {
        const { block, halt } = await options.beforeStop(answer.text, isHookDriven);
        if (block === undefined || halt !== undefined) return { text: answer.text, stopReason };
        objection = `You are not done yet: ${block}`;
        isHookDriven = true;
      }
      if (++continuations > MAX_CONTINUATIONS) {
        throw new Error(
          `Stopped, because the model made no progress in ${MAX_CONTINUATIONS} tries. It was last told: ${instruction ?? objection}`,
        );
      }
    }
    if (instruction !== undefined) agent.conversation.instruct(instruction);
    if (objection !== undefined) agent.conversation.note(objection);
  }
}

async function stepWithinWindow(agent: Agent, signal: AbortSignal): Promise<Step> {
  for (let overflows = 0; ;) {
    await agent.systemPrompt.update();
    await updateEffort(agent);
    warnOfUnseenImages(agent);
    try {
      return await retryIfStale(agent, () => step(agent, signal));
    } catch (error) {
      if (error instanceof ContextOverflowError) {
        if (++overflows > MAX_OVERFLOWS || promptExceedsWindow(agent)) throw new PromptTooLongError(error);
        await compact(agent, { trigger: 'auto', overflows }, signal);
      } else if (error instanceof RefusedMediaError && agent.conversation.history.messageList.hasMedia()) {
        // Every later request would fail on it too, and the server does not say which one it is.
        agent.conversation.record({ type: 'media_dropped' });
        agent.events.emit({
          type: 'notice',
          level: 'warning',
          text: `The images and PDFs so far are left out: ${error.message}`,
        });
      } else throw error;
    }
  }
}

function throwIfEnded(reply: Reply, outcomes: readonly CallOutcome[]): void {
  if (reply.stopReason === 'refusal') {
    const reason = reply.refusalReason?.trim().replace(/\.$/, '');
    throw new StopError(`The model declined to go on${reason ? `: ${reason}` : ''}.`, 'refusal');
  }
  const halt = outcomes.find((outcome) => outcome.halt !== undefined)?.halt;
  if (halt !== undefined) throw new HookStopError(`A hook ended the turn: ${halt}`);
}
