import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import { messageOf } from '../../../lib/errors.ts';
import { randomUuid } from '../../../lib/random-id.ts';
import { textOf, type ContentBlock, type TurnEnd } from '../../../sdk/index.ts';
import type { Prompt } from '../../session/contract.ts';
import { readTurn } from '../headless/index.ts';
import { promptOf, userLine } from '../headless/json-input.ts';
import { EMPTY_TURN } from '../headless/json-output.ts';
import { parsed } from './channel.ts';
import { writeSystem, type SentMessage } from './messages.ts';
import type { Program } from './program.ts';

/**
 * A program sends an empty prompt only to open a session, as for `rewindFiles`. The SDK closes stdin at the result,
 * so that is held back for long enough to let the request out.
 */
const EMPTY_PROMPT_MS = 1000;

const userMessage = userLine.extend({
  uuid: z.string().nullish(),
  priority: z.string().nullish(),
  shouldQuery: z.boolean().nullish(),
  client_composed: z.boolean().nullish(),
  /** What the user pasted, which follows what they typed. The SDK takes only its text. */
  pasted_content: z.array(z.union([z.string(), z.array(z.object({ text: z.string().optional() }))])).nullish(),
});

/** One that is empty or has a `problem` keeps its place in line, and gets a result like any other. */
type Queued = SentMessage & { controller: AbortController } & ({ prompt: Prompt } | { problem?: string });

/** Gives each of the program's messages a turn, in order, and between them runs one for each wake. */
export class Turns {
  readonly #queue: Queued[] = [];
  /** The content of messages that start no turn, which goes with the next that does. */
  #context: ContentBlock[] = [];
  readonly #oneAtATime = pLimit(1);
  #running: AbortController | undefined;
  /** Aborts when there may be something new to do. */
  #news = new AbortController();
  #hasEnded = false;
  #state = 'idle';

  add(line: object): void {
    try {
      const message = parsed(userMessage, line, 'The user message');
      const { text: typed, blocks = [] } = promptOf(message);
      const pasted = (message.pasted_content ?? []).flat().map((part) => (typeof part === 'string' ? part : part.text));
      const text = [typed, ...pasted].filter(Boolean).join('\n\n');
      this.#context.push(...blocks);
      if (message.shouldQuery === false) {
        if (text) this.#context.push({ type: 'text', text });
        return;
      }
      const prompt = { text, blocks: this.#context.splice(0), isVerbatim: message.client_composed === true };
      const isEmpty = text.trim() === '' && prompt.blocks.length === 0;
      const queued = {
        uuid: message.uuid || randomUuid(),
        content: message.message.content,
        controller: new AbortController(),
        ...(!isEmpty && { prompt }),
      };
      if (message.priority === 'now') this.interrupt();
      this.#queue.splice(message.priority === 'now' ? 0 : Infinity, 0, queued);
    } catch (error) {
      this.#queue.push({
        uuid: randomUuid(),
        content: '',
        controller: new AbortController(),
        problem: messageOf(error),
      });
    }
    this.#news.abort();
  }

  /** No more messages will come. */
  end(): void {
    this.#hasEnded = true;
    this.#news.abort();
  }

  interrupt(): void {
    this.#running?.abort();
  }

  /** The program cannot tell whether a message's turn has begun, as it has not while the session opens. */
  interruptOldest(): void {
    (this.#running ?? this.#queue[0]?.controller)?.abort();
  }

  queued(): string[] {
    return this.#queue.flatMap(({ uuid, controller }) => (controller.signal.aborted ? [] : uuid));
  }

  /** Returns whether the message was still waiting. */
  cancel(uuid: string): boolean {
    const index = this.#queue.findIndex((queued) => queued.uuid === uuid);
    if (index >= 0) this.#queue.splice(index, 1);
    return index >= 0;
  }

  /** Runs work once the running turn has ended, and before the next begins. */
  between<T>(work: () => Promise<T>): Promise<T> {
    return this.#oneAtATime(work);
  }

  /** Resolves, once nothing is left to do, to whether the last turn went well. */
  async run(program: Program, stop: AbortSignal): Promise<boolean> {
    const { session } = program;
    let isDone = true;
    session.subscribe((event) => event.type === 'wake_due' && this.#news.abort());
    while (!stop.aborted) {
      const next = this.#queue.shift();
      if (next !== undefined || session.isWakeDue()) isDone = await this.#runTurn(program, next, stop);
      else if (!(await this.#waitForWork(program, stop))) break;
    }
    // The program expects to find it in the conversation when it resumes that.
    const unsent = textOf(this.#context);
    if (unsent !== '') program.host.conversation.addNote(`The user added:\n${unsent}`);
    return isDone;
  }

  /** With no message, the turn is a wake. */
  async #runTurn(program: Program, sent: Queued | undefined, stop: AbortSignal): Promise<boolean> {
    const { session, messages, modes, servers } = program;
    this.#running = sent?.controller ?? new AbortController();
    const signal = AbortSignal.any([stop, this.#running.signal]);
    await this.#report(program, 'running');
    await messages.begin(sent, modes.name, await servers.settled(signal));
    const turn = await (sent === undefined || 'prompt' in sent
      ? this.#oneAtATime(() => readTurn(sent ? session.prompt(sent.prompt, signal) : session.wake(signal), messages))
      : endWithoutTurn(sent.problem));
    const { end, text } = turn.end.isStoppedByHook ? asIntended(turn.end) : turn;
    await messages.end(end, text);
    this.#running = undefined;
    return end.reason === 'done';
  }

  /** Resolves to false if there will be none. */
  async #waitForWork(program: Program, stop: AbortSignal): Promise<boolean> {
    this.#news = new AbortController();
    const news = AbortSignal.any([stop, this.#news.signal]);
    if ((await program.session.waitForWake('awaited', news)) || news.aborted) return true;
    await this.#report(program, 'idle');
    if (this.#hasEnded) return news.aborted;
    if (!news.aborted) await once(news, 'abort');
    return true;
  }

  /** An SDK that reads these keeps stdin open past a result until `idle`, so that a later wake can still ask it things. */
  async #report({ host }: Program, state: 'running' | 'idle'): Promise<void> {
    if (state === this.#state || !host.workspace.env.CLAUDE_CODE_SDK_READS_SESSION_STATE) return;
    this.#state = state;
    await writeSystem(host, 'session_state_changed', { state, sdk_host_only: true });
  }
}

/** The SDK throws at a failed turn, which a program does not expect when its own hook has stopped the work. */
function asIntended({ error = '', ...end }: TurnEnd): { end: TurnEnd; text: string } {
  return { end: { ...end, reason: 'done' }, text: error };
}

async function endWithoutTurn(problem: string | undefined): Promise<{ end: TurnEnd; text: string }> {
  if (problem === undefined) await sleep(EMPTY_PROMPT_MS);
  return { end: { ...EMPTY_TURN, reason: problem === undefined ? 'done' : 'error', error: problem }, text: '' };
}
