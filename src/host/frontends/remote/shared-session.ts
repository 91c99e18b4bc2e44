import type { SessionEvent, TurnEnd } from '../../../sdk/index.ts';
import type { PermissionPrompter, Session, SessionOptions } from '../../session/contract.ts';
import { createSession } from '../../session/create-session.ts';
import { enqueue } from './event-queue.ts';

export type Prompter = Required<PermissionPrompter>;

export interface Viewer {
  show(event: SessionEvent): void;
  /** If it rejects, the question stays open for the next viewer. */
  prompter?: Prompter;
}

/** What the session is busy with. `subject` is the open question. */
export type SessionActivity = { state: 'idle' | 'running' } | { state: 'waiting'; subject: string };

interface OpenQuestion {
  subject: string;
  putTo(prompter: Prompter): void;
}

type StartTurn = (signal: AbortSignal) => AsyncGenerator<SessionEvent, void>;

/** A session whose turns and questions do not depend on who is watching: viewers come and go. */
export class SharedSession {
  /** Called when `activity()` may have changed. */
  onActivity?: () => void;

  #session: Session | undefined;
  readonly #viewers = new Set<Viewer>();
  readonly #questions = new Set<OpenQuestion>();
  /** The running turn, and those that wait behind it. */
  readonly #turns = new Set<AbortController>();
  #lastTurn: Promise<unknown> = Promise.resolve();
  #turnSoFar: SessionEvent[] | undefined;
  #unsubscribe: (() => void) | undefined;

  static async open(options: SessionOptions): Promise<SharedSession> {
    const shared = new SharedSession();
    shared.#session = await createSession({
      ...options,
      approve: (request, signal) =>
        shared.#askViewers(`${request.tool} ${request.summary}`, signal, { decision: 'deny' }, (prompter, withdrawn) =>
          prompter.approve(request, withdrawn),
        ),
      ask: (question, signal) =>
        shared.#askViewers(question.text, signal, undefined, (prompter, withdrawn) =>
          prompter.ask(question, withdrawn),
        ),
    });
    const { host } = shared.session;
    // An interactive session leaves this to its front end, and not every viewer can ask for trust.
    if (host.interactive && !host.settings.trust().trusted) {
      const skipped =
        'This project is not trusted as it stands, so what is new or changed in its config is not in force';
      host.notify('warning', `${skipped}, and the mode is ${host.permissions.mode()}. In a terminal, run: claw trust`);
    }
    return shared;
  }

  get session(): Session {
    if (this.#session === undefined) throw new Error('The session is still opening.');
    return this.#session;
  }

  activity(): SessionActivity {
    const [question] = this.#questions;
    if (question !== undefined) return { state: 'waiting', subject: question.subject };
    return { state: this.#turns.size > 0 ? 'running' : 'idle' };
  }

  /** What a viewer that joins now has missed: the history up to the running turn, and that turn as it happened. */
  backlog(): { history: SessionEvent[]; turn: SessionEvent[] | undefined } {
    const history = [...this.session.host.conversation.replay()];
    const turn = this.#turnSoFar && [...this.#turnSoFar];
    const firstId = turn?.map(loggedId).find((id) => id !== undefined);
    const start = firstId === undefined ? -1 : history.findIndex((event) => loggedId(event) === firstId);
    return { history: start === -1 ? history : history.slice(0, start), turn };
  }

  /** Returns the function to leave with. The first viewer also gets the events since the session opened. */
  join(viewer: Viewer): () => void {
    this.#viewers.add(viewer);
    this.#unsubscribe ??= this.session.subscribe((event) => this.#show(event));
    for (const question of this.#questions) if (viewer.prompter) question.putTo(viewer.prompter);
    return () => void this.#viewers.delete(viewer);
  }

  /** Runs a turn once those before it have ended. */
  run(start: StartTurn): Promise<TurnEnd | undefined> {
    const turn = new AbortController();
    this.#turns.add(turn);
    const ended = this.#lastTurn.then(() => this.#play(start, turn));
    this.#lastTurn = ended.catch(() => {});
    this.onActivity?.();
    return ended;
  }

  interrupt(): void {
    for (const turn of this.#turns) turn.abort();
  }

  async close(): Promise<void> {
    this.interrupt();
    await this.#lastTurn;
    await this.session.close();
    this.#unsubscribe?.();
  }

  async #play(start: StartTurn, turn: AbortController): Promise<TurnEnd | undefined> {
    const soFar: SessionEvent[] = (this.#turnSoFar = []);
    let end: TurnEnd | undefined;
    try {
      for await (const event of start(turn.signal)) {
        enqueue(soFar, event);
        if (event.type === 'turn_end' && event.parentCallId === undefined) end = event;
        else this.#show(event);
      }
    } finally {
      this.#turnSoFar = undefined;
      this.#turns.delete(turn);
      // Held back until now, so that nobody who has seen the end finds the turn still running.
      if (end !== undefined) this.#show(end);
      this.onActivity?.();
    }
    return end;
  }

  #show(event: SessionEvent): void {
    if (event.type === 'wake_due') return void this.run((signal) => this.session.wake(signal));
    for (const viewer of this.#viewers) viewer.show(event);
  }

  /** Waits for the first answer of any viewer, present or future. */
  async #askViewers<T>(
    subject: string,
    signal: AbortSignal,
    ifCancelled: NoInfer<T>,
    ask: (prompter: Prompter, withdrawn: AbortSignal) => Promise<T>,
  ): Promise<T> {
    if (signal.aborted) return ifCancelled;
    const answer = Promise.withResolvers<T>();
    const settled = new AbortController();
    const question: OpenQuestion = {
      subject,
      putTo: (prompter) => void ask(prompter, settled.signal).then(answer.resolve, () => {}),
    };
    signal.addEventListener('abort', () => answer.resolve(ifCancelled), { signal: settled.signal });
    this.#questions.add(question);
    this.onActivity?.();
    for (const { prompter } of this.#viewers) if (prompter) question.putTo(prompter);
    try {
      return await answer.promise;
    } finally {
      settled.abort();
      this.#questions.delete(question);
      this.onActivity?.();
    }
  }
}

/** What finds an event in the history. A wake has no prompt there, and starts with its first reply. */
function loggedId(event: SessionEvent): string | undefined {
  if (event.parentCallId !== undefined) return undefined;
  return event.type === 'prompt' ? event.id : event.type === 'reply' ? event.reply.id : undefined;
}

/** One client's view of one session. */
export interface ClientView {
  shared: SharedSession;
  /** Resolves once the client has been sent all that has happened. */
  caughtUp(): Promise<void>;
  beforePrompt?(signal: AbortSignal): Promise<void>;
  leave(): void;
}
