import { textOf } from '../../sdk/index.ts';
import { shownReply } from '../history/shown-reply.ts';
import type { Step } from './step.ts';

const REMINDER =
  'Your reply ended with no call and no answer. Go on with the task, or if it is done, give your whole answer.';

/** Puts a turn's answer together from its replies, and notices a reply that leaves the task hanging. */
export class AnswerTracker {
  /** The answer, if the turn were to end now. */
  text = '';
  /** What a reply that was cut short had said. */
  #unfinished = '';
  #isIncomplete = false;
  #didCallsWork = false;
  #wasReminded = false;

  observe({ reply, outcomes }: Step, isUnfinished: boolean): void {
    // An update with no call after it only stands for work that was cut short.
    const text = this.#unfinished + textOf((outcomes.length > 0 ? shownReply(reply) : reply).content);
    const isBlank = text.trim() === '';
    // A model that gave its answer beside a last call may have nothing to add.
    if (!isBlank || outcomes.length > 0) this.text = text;
    this.#unfinished = isUnfinished && outcomes.length === 0 ? text : '';
    // With no block at all after calls that worked, a model says that it has nothing to add.
    const isSilent = isBlank && (reply.content.length > 0 || !this.#didCallsWork);
    // A server can lose the call that a reply stopped for.
    this.#isIncomplete = isSilent || reply.stopReason === 'tool_use';
    this.#didCallsWork = outcomes.length > 0 && outcomes.every(({ result }) => !result.isError);
  }

  noteProgress(): void {
    this.#wasReminded = false;
  }

  /** What to tell a model whose last reply had no calls, if it may not stop there. It throws if that has not helped. */
  reminder(): string | undefined {
    if (!this.#isIncomplete) return undefined;
    if (!this.#wasReminded) {
      this.#wasReminded = true;
      return REMINDER;
    }
    if (this.text.trim() !== '') return undefined;
    throw new Error('The model gave an empty reply twice. Ask again, or choose another model.');
  }
}
