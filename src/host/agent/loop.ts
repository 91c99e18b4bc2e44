import type { Reply, SessionEvent, StopReason } from '../../sdk/index.ts';
import { ContextOverflowError, RefusedMediaError, StaleThinkingError, type CallOutcome } from '../model/contract.ts';
import type { Agent } from './agent.ts';
import { AnswerTracker } from './answer-tracker.ts';
import { compact, isNearlyFull } from './compaction.ts';
import { RepetitionGuard } from './repetition.ts';
import { SilentCutWatch } from './silent-cut.ts';
import { step, type Step } from './step.ts';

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

export class RefusalError extends Error {}

export interface Answer {
  text: string;
  stopReason: StopReason;
}

/** Asks the model and runs its calls until it is done. It throws on an interrupt, a limit or a failure. */
export async function* runLoop(agent: Agent, signal: AbortSignal): AsyncGenerator<SessionEvent, Answer> {
  const repetition = new RepetitionGuard();
  const silentCut = new SilentCutWatch();
  const answer = new AnswerTracker();
  let continuations = 0;
  let isHookDriven = false;
  let isFull = false;

  for (;;) {
    signal.throwIfAborted();
    if (isFull || isNearlyFull(agent)) yield* compact(agent, { trigger: 'auto' }, signal);
    const taken = yield* stepWithinWindow(agent, signal);
    const { reply, outcomes, expectedTokens } = taken;
    signal.throwIfAborted();
    yield* silentCut.observe(expectedTokens, reply.usage);
    throwIfEnded(reply, outcomes);
    const { stopReason } = reply;
    isFull = stopReason === 'model_context_window_exceeded';

    let instruction = CONTINUATIONS[stopReason];
    answer.observe(taken, instruction !== undefined);
    const isSteered = await agent.afterStep(outcomes);
    if (instruction === undefined && (outcomes.length > 0 || isSteered)) {
      continuations = 0;
      answer.noteProgress();
      instruction = repetition.observe(outcomes);
    } else {
      if (agent.answersInText) instruction ??= answer.reminder();
      if (instruction === undefined) {
        const { block, halt } = await agent.beforeStop(answer.text, isHookDriven);
        if (block === undefined || halt !== undefined) return { text: answer.text, stopReason };
        instruction = `You are not done yet: ${block}`;
        isHookDriven = true;
      }
      if (++continuations > MAX_CONTINUATIONS) {
        throw new Error(
          `Stopped, because the model made no progress in ${MAX_CONTINUATIONS} tries. It was last told: ${instruction}`,
        );
      }
    }
    if (instruction !== undefined) agent.conversation.note(instruction);
  }
}

async function* stepWithinWindow(agent: Agent, signal: AbortSignal): AsyncGenerator<SessionEvent, Step> {
  let isRebound = false;
  for (let overflows = 0; ;) {
    await agent.brief();
    try {
      return yield* step(agent, signal);
    } catch (error) {
      if (error instanceof ContextOverflowError) {
        if (++overflows > MAX_OVERFLOWS) {
          const advice = 'Shorten the prompt or its attachments, or choose a model with a larger window.';
          throw new Error(`The prompt does not fit even after compaction (${error.message}). ${advice}`, {
            cause: error,
          });
        }
        if (error.window !== undefined) agent.window.learn(error.window);
        yield* compact(agent, { trigger: 'auto', overflows }, signal);
      } else if (!isRebound && error instanceof StaleThinkingError) {
        // A new briefing leaves out the thinking that this server will not take back, as after a change of provider.
        isRebound = true;
        agent.conversation.history.briefedModel = undefined;
      } else if (error instanceof RefusedMediaError && agent.conversation.history.transcript.hasMedia()) {
        // Every later request would fail on it too, and the server does not say which one it is.
        agent.conversation.record({ type: 'media_dropped' });
        yield { type: 'notice', level: 'warning', text: `The images and PDFs so far are left out: ${error.message}` };
      } else throw error;
    }
  }
}

function throwIfEnded(reply: Reply, outcomes: readonly CallOutcome[]): void {
  if (reply.stopReason === 'refusal') {
    throw new RefusalError('The model declined to go on. Rephrase the request, or take it back with /rewind.');
  }
  const halt = outcomes.find((outcome) => outcome.halt !== undefined)?.halt;
  if (halt !== undefined) throw new Error(`A hook ended the turn: ${halt}`);
}
