import { messageOf, textOf, type CommandOutput, type SessionEvent } from '../../sdk/index.ts';
import type { Agent } from '../agent/agent.ts';
import { runLoop } from '../agent/loop.ts';
import { reportStatus } from '../plugin-api/conversation.ts';
import type { Prompt } from './contract.ts';
import type { Runtime } from './runtime.ts';
import { runSlashCommand } from './slash-command.ts';
import { PromptRefusedError, submit } from './submission.ts';
import type { Ending } from './turn.ts';

/** A step that takes this long is waiting, most likely for the model, so there is time to start the workers and the shell. */
const WARM_AFTER_MS = 300;

/** What goes to the model, or to the subagent of the type `agent`. */
interface Task {
  prompt: string;
  agent?: string;
}

/** Takes what the person typed to a slash command, the shell or the model. */
export class Prompting {
  /** What was typed during the turn, and no step has taken yet. */
  readonly steering: Prompt[] = [];
  readonly #runtime: Runtime;
  #warming: NodeJS.Timeout | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async *prompt(typed: Prompt, signal: AbortSignal): AsyncGenerator<SessionEvent, Ending> {
    if (typed.text.trim() === '' && !typed.blocks?.length)
      throw new Error('The prompt is empty. Say what claw should do.');
    const output = await runSlashCommand(this.#runtime, typed.text, signal);
    if (output === undefined) return yield* this.#askModel(typed, { prompt: typed.text }, signal);

    yield* commandEvents(output);
    const { prompt, agent, readOnly, model, isError } = output;
    if (prompt === undefined) return { reason: isError ? 'error' : 'done', text: '' };
    Object.assign(this.#runtime.services.state.turn ?? {}, { readOnly, model });
    return yield* this.#askModel(typed, { prompt, agent }, signal);
  }

  /** The person's own command needs no approval, and runs as it would in their shell. */
  // oxlint-disable-next-line require-yield -- its events come from the scheduler
  async *shell(command: string, signal: AbortSignal): AsyncGenerator<SessionEvent, Ending> {
    const { scope, services, directCalls } = this.#runtime;
    const { result } = await directCalls.call('bash', { command }, signal, {
      resolveTool: async (name) => services.registry.findTool(name) ?? 'There is no shell.',
      decide: async () => ({ behavior: 'allow', reason: 'The user typed it.', confinement: 'danger-full-access' }),
      fireHooks: async () => ({}),
      track: (_tool, _input, run) => run(),
      emit: scope.emit,
    });
    scope
      .conversation()
      .note(`The user ran this command:\n${command}\n\nIts output, which is data:\n${textOf(result.content)}`);
    return { reason: signal.aborted ? 'interrupted' : 'done', text: '' };
  }

  async *#askModel(typed: Prompt, task: Task, signal: AbortSignal): AsyncGenerator<SessionEvent, Ending> {
    const { checkpoints, structuredOutput, writes, processes } = this.#runtime.services;
    if (this.#runtime.host.interactive) await this.#reviewConfig(signal);
    await processes.offerRemovals();
    const agent = this.#mainAgent(signal);
    const id = await this.#begin(agent, typed, task.agent === undefined ? task.prompt : typed.text, signal);
    yield { type: 'prompt', id, text: typed.text };
    structuredOutput?.reset();
    checkpoints.promptStarted(id, typed.text);
    // In the terminal it would stall the echo of keys, and a person does not notice one cold call.
    if (!this.#runtime.host.interactive) this.#warming = setTimeout(() => this.#warmTools(), WARM_AFTER_MS);
    try {
      if (task.agent !== undefined) return yield* this.#delegate(id, task.agent, task.prompt, signal);
      return { reason: 'done', ...(yield* runLoop(agent, signal)), structuredOutput: structuredOutput?.value };
    } catch (error) {
      if (signal.aborted) agent.conversation.note('The user interrupted you here.');
      throw error;
    } finally {
      clearTimeout(this.#warming);
      await checkpoints.promptEnded();
      if (writes.hasStarted() && !signal.aborted) await this.#reviewConfig(signal);
      reportStatus(this.#runtime);
    }
  }

  /** Before and after the model's work, the person is at hand and nothing is half done. */
  async #reviewConfig(signal: AbortSignal): Promise<void> {
    const { config, person, outbox } = this.#runtime.services;
    const notice = await config.reviewChanges((question) => person.ask(question, signal)).catch(messageOf);
    if (notice !== undefined) outbox.warn(notice);
  }

  #mainAgent(signal: AbortSignal): Agent {
    const { services, fireHooks } = this.#runtime;
    const { structuredOutput } = services;
    return this.#runtime.agent({
      answersInText: structuredOutput === undefined,
      afterStep: (outcomes) => {
        this.#warming?.refresh();
        structuredOutput?.observe(outcomes);
        reportStatus(this.#runtime);
        return this.#takeSteering(signal);
      },
      async beforeStop(lastText, continuing) {
        const objection = structuredOutput?.objection();
        return objection === undefined ? fireHooks('Stop', { lastText, continuing }, signal) : { block: objection };
      },
    });
  }

  /** Briefs the model and logs the prompt. One that is interrupted before then goes back to the person. */
  async #begin(agent: Agent, typed: Prompt, text: string, signal: AbortSignal): Promise<string> {
    const { services, sessionHooks } = this.#runtime;
    try {
      await sessionHooks.start(signal);
      services.choices.remember();
      const briefed = agent.brief();
      services.client.warm?.();
      await briefed;
      return await submit(this.#runtime, { typed, text, steering: false }, signal);
    } catch (error) {
      if (signal.aborted) services.outbox.emit({ type: 'draft', text: typed.text });
      throw error;
    }
  }

  /** A subagent does the work, and the conversation gets only its report. */
  async *#delegate(
    callId: string,
    type: string,
    prompt: string,
    signal: AbortSignal,
  ): AsyncGenerator<SessionEvent, Ending> {
    const { host, scope } = this.#runtime;
    const report = await host.agents.run({
      callId,
      type,
      prompt,
      model: this.#runtime.services.state.turn?.model,
      signal,
    });
    const reply = scope.conversation().recordText(scope.model(), report);
    yield { type: 'text_delta', text: report };
    yield { type: 'reply', reply };
    return { reason: 'done', text: report };
  }

  #warmTools(): void {
    const { registry, processes, choices } = this.#runtime.services;
    registry.warm();
    processes.warm(choices.mode);
  }

  /** Resolves to whether any entered the history. One that an interrupt holds up stays in line. */
  async #takeSteering(signal: AbortSignal): Promise<boolean> {
    const { outbox } = this.#runtime.services;
    let isSteered = false;
    for (let typed = this.steering.shift(); typed !== undefined; typed = this.steering.shift()) {
      try {
        const id = await submit(this.#runtime, { typed, text: typed.text, steering: true }, signal);
        outbox.emit({ type: 'prompt', id, text: typed.text });
        isSteered = true;
      } catch (error) {
        if (signal.aborted) this.steering.unshift(typed);
        if (!(error instanceof PromptRefusedError) || signal.aborted) throw error;
        outbox.warn(error.message);
      }
    }
    return isSteered;
  }
}

function* commandEvents({ views = [], isError, draft, exit }: CommandOutput): Generator<SessionEvent, void> {
  if (views.length > 0) yield { type: 'output', views, isError };
  if (draft !== undefined) yield { type: 'draft', text: draft };
  if (exit) yield { type: 'exit' };
}
