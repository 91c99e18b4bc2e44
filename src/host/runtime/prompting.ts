import { textOf, type CommandOutput, type SessionEvent } from '../../sdk/index.ts';
import { runLoop } from '../agent/loop.ts';
import type { Prompt } from '../contract.ts';
import { joinTexts } from '../../sdk/hook-replies.ts';
import { reportStatus } from './conversation-api.ts';
import { callTool } from './direct-call.ts';
import { attachMentions } from './mentions.ts';
import type { Runtime } from './runtime.ts';
import { runSlashCommand } from './slash-command.ts';
import type { Ending } from './turn.ts';

/** A step that takes this long is waiting, most likely for the model, so there is time to start the workers and the shell. */
const WARM_AFTER_MS = 300;

/** Takes what the person typed to a slash command, the shell or the model. */
export class Prompting {
  /** What was typed during the turn, and no step has taken yet. */
  readonly steering: Prompt[] = [];
  readonly #runtime: Runtime;
  #starting: Promise<void> | undefined;
  /** Whether the SessionStart hooks have run, so that the SessionEnd hooks are due. */
  hasStarted = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async *prompt(typed: Prompt, signal: AbortSignal): AsyncGenerator<SessionEvent, Ending> {
    if (typed.text.trim() === '' && !typed.blocks?.length)
      throw new Error('The prompt is empty. Say what claw should do.');
    const output = await runSlashCommand(this.#runtime, typed.text, signal);
    if (output === undefined) return yield* this.#askModel(typed, typed.text, signal);

    yield* commandEvents(output);
    if (output.prompt === undefined) return { reason: output.isError ? 'error' : 'done', text: '' };
    Object.assign(this.#runtime.services.state.turn ?? {}, { readOnly: output.readOnly, model: output.model });
    return yield* this.#askModel(typed, output.prompt, signal);
  }

  /** The person's own command needs no approval, and runs as it would in their shell. */
  // oxlint-disable-next-line require-yield -- its events come from the scheduler
  async *shell(command: string, signal: AbortSignal): AsyncGenerator<SessionEvent, Ending> {
    const { scope } = this.#runtime;
    const { result } = await callTool(this.#runtime, 'bash', { command }, signal, {
      resolveTool: async (name) => this.#runtime.services.registry.findTool(name) ?? 'There is no shell.',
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

  /** Runs the SessionStart hooks if they are due. */
  start(signal: AbortSignal): Promise<void> | undefined {
    const { services, fireHooks } = this.#runtime;
    const { pendingStart: source, conversation } = services.state;
    if (source === undefined) return this.#starting;
    services.state.pendingStart = undefined;
    this.hasStarted = true;
    return (this.#starting = fireHooks('SessionStart', { source }, signal).then(({ context }) => {
      if (context !== undefined) conversation.note(context);
    }));
  }

  async *#askModel(typed: Prompt, text: string, signal: AbortSignal): AsyncGenerator<SessionEvent, Ending> {
    const { services, fireHooks } = this.#runtime;
    const { checkpoints, structuredOutput } = services;
    let warming: NodeJS.Timeout | undefined;
    const agent = this.#runtime.agent({
      afterStep: (outcomes) => {
        warming?.refresh();
        structuredOutput?.observe(outcomes);
        reportStatus(this.#runtime);
        return this.#takeSteering(signal);
      },
      async beforeStop(lastText, continuing) {
        const objection = structuredOutput?.objection();
        return objection === undefined ? fireHooks('Stop', { lastText, continuing }, signal) : { block: objection };
      },
    });
    await this.start(signal);
    const briefed = agent.brief();
    services.client.warm?.();
    await briefed;
    const id = await this.#submit(typed, text, false, signal);
    yield { type: 'prompt', id, text: typed.text };
    structuredOutput?.reset();
    checkpoints.promptStarted(id, typed.text);
    warming = setTimeout(() => this.#warmTools(), WARM_AFTER_MS);
    try {
      return { reason: 'done', ...(yield* runLoop(agent, signal)), structuredOutput: structuredOutput?.value };
    } catch (error) {
      if (signal.aborted) agent.conversation.note('The user interrupted you here.');
      throw error;
    } finally {
      clearTimeout(warming);
      await checkpoints.promptEnded();
      reportStatus(this.#runtime);
    }
  }

  #warmTools(): void {
    const { registry, processes, choices } = this.#runtime.services;
    registry.warm();
    processes.warm(choices.mode);
  }

  /** Puts a prompt into the log, unless a hook refuses it. `text` differs from what was typed when a command made it. */
  async #submit(typed: Prompt, text: string, steering: boolean, signal: AbortSignal): Promise<string> {
    const conversation = this.#runtime.scope.conversation();
    const { block, halt, context } = await this.#runtime.fireHooks('UserPromptSubmit', { prompt: typed.text }, signal);
    const refusal = joinTexts(block, halt);
    if (refusal !== undefined) throw new Error(`A hook refused the prompt: ${refusal}`);
    const { blocks, seen } = await attachMentions(this.#runtime, typed.text, signal);
    if (context !== undefined) conversation.note(context);
    return conversation.record({ type: 'prompt', text, blocks: [...(typed.blocks ?? []), ...blocks], seen, steering });
  }

  async #takeSteering(signal: AbortSignal): Promise<SessionEvent[]> {
    const events: SessionEvent[] = [];
    for (let typed = this.steering.shift(); typed !== undefined; typed = this.steering.shift()) {
      events.push({ type: 'prompt', id: await this.#submit(typed, typed.text, true, signal), text: typed.text });
    }
    return events;
  }
}

function* commandEvents({ views = [], isError, draft, exit }: CommandOutput): Generator<SessionEvent, void> {
  if (views.length > 0) yield { type: 'output', views, isError };
  if (draft !== undefined) yield { type: 'draft', text: draft };
  if (exit) yield { type: 'exit' };
}
