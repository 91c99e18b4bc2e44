import { unlessAborted } from '../../lib/async/abort.ts';
import { messageOf } from '../../lib/errors.ts';
import { joinTexts } from '../../lib/text/strings.ts';
import { textOf, type AgentTask, type SessionEvent } from '../../sdk/index.ts';
import { runLoop, type LoopOptions } from '../agent/loop.ts';
import { LimitError } from '../agent/meter.ts';
import { PromptTooLongError } from '../agent/prompt-size.ts';
import { HookStopError, StopError } from '../agent/stop-error.ts';
import type { AgentContext } from './agent-context.ts';
import { attachmentsOf } from './attachments.ts';
import { withCommandPrefix } from './command-prefix.ts';
import type { Prompt } from './contract.ts';
import { dataNote } from './data-note.ts';
import { runSlashCommand } from './slash-command.ts';
import type { Turn, TurnResult } from './turn.ts';

/** A step that takes this long is waiting, most likely for the model, so there is time to start the workers and the shell. */
const WARM_AFTER_MS = 300;

type PromptEvent = Extract<SessionEvent, { type: 'prompt' }>;

/** A hook has turned a prompt down, without asking for the turn's end. */
class PromptRefusedError extends HookStopError {}

/** Takes what the person typed to a slash command, the shell or the model. */
export class PromptHandler {
  readonly #agent: AgentContext;
  /** What was typed during the turn, and no step has taken yet. */
  readonly #steering: Prompt[] = [];
  #warming: NodeJS.Timeout | undefined;
  #lastPromptId = '';

  constructor(agent: AgentContext) {
    this.#agent = agent;
  }

  steer(prompt: Prompt): void {
    this.#steering.push(prompt);
  }

  takeSteering(): Prompt[] {
    return this.#steering.splice(0);
  }

  async runPrompt(typed: Prompt, turn: Turn): Promise<TurnResult> {
    if (typed.text.trim() === '' && !typed.blocks?.length)
      throw new Error('The prompt is empty. Say what claw should do.');
    if (typed.isVerbatim) return this.#askModel(typed, { prompt: typed.text }, turn);
    const line = await withCommandPrefix(typed.text, this.#agent.services.pluginHost, turn.signal);
    const output = await runSlashCommand(this.#agent, line, turn.signal);
    if (output === undefined) return this.#askModel(typed, { prompt: typed.text }, turn);

    const { events } = this.#agent;
    const { views = [], isError, draft, exit, prompt, agent, readOnly, model } = output;
    if (views.length > 0) events.emit({ type: 'output', views, isError });
    if (draft !== undefined) events.emit({ type: 'draft', text: draft });
    if (exit) events.emit({ type: 'exit' });
    await events.drained();
    if (prompt === undefined) return { reason: isError ? 'error' : 'done', text: '' };
    turn.override({ readOnly, model: model && this.#agent.client.delegate(model, this.#agent.model) });
    return this.#askModel(typed, { prompt, subagent: agent }, turn);
  }

  /** The person's own command needs no approval, and runs as it would in their shell. */
  async runShellLine(command: string, { signal }: Turn): Promise<TurnResult> {
    const { services, scheduler, tools, events } = this.#agent;
    const shell = services.pluginHost.toolWithRole('shell');
    if (shell === undefined) throw new Error('There is no shell.');
    const { result } = await scheduler.callDirectly(shell.manifest.name, { command }, signal, {
      tools: {
        ...tools,
        resolve: async () => shell,
        decide: async () => ({ behavior: 'allow', reason: 'The user typed it.', confinement: 'danger-full-access' }),
      },
      fireHooks: async () => ({}),
      track: (_tool, _input, run) => run(),
      emit: events.emit,
    });
    const output = textOf(result.content);
    this.#agent.conversation.note(dataNote(`The user ran this command:\n${command}\n`, output));
    // It may have changed the branch.
    this.#agent.reportStatus();
    return { reason: signal.aborted ? 'interrupted' : 'done', text: '' };
  }

  /** The model hears of the background work that has ended, and goes on with the latest prompt. */
  async runWake(turn: Turn): Promise<TurnResult> {
    const agent = this.#agent;
    const label = agent.inbox.news.join(' ');
    agent.events.emit({ type: 'wake' });
    await this.#prepare(turn);
    const { position } = agent.conversation;
    await agent.inbox.deliver(agent.conversation);
    return this.#tracked(label, turn.signal, () => this.#runToAnswer(turn.signal)).catch((error: unknown) =>
      this.#fail(error, position),
    );
  }

  /** `prompt` goes to the main agent, or to a subagent of the type `subagent`. */
  async #askModel(
    typed: Prompt,
    { prompt, subagent }: { prompt: string; subagent?: string },
    turn: Turn,
  ): Promise<TurnResult> {
    const agent = this.#agent;
    const { signal } = turn;
    await this.#prepare(turn);
    const event = await this.#begin(typed, subagent === undefined ? prompt : typed.text, signal);
    const { id } = event;
    agent.events.emit(event);
    await agent.events.drained();
    this.#lastPromptId = id;
    return this.#tracked(typed.text, signal, () =>
      subagent === undefined
        ? this.#runToAnswer(signal)
        : this.#delegate({ callId: id, type: subagent, prompt, model: turn.model, signal }),
    ).catch((error: unknown) => {
      if (error instanceof PromptTooLongError) this.#withdrawPrompt(id);
      return this.#fail(error);
    });
  }

  /** An unanswered prompt that cannot fit would burden the next one. Any compaction that tried to make room goes with it. */
  #withdrawPrompt(id: string): void {
    const { conversation } = this.#agent;
    const entries = conversation.entries();
    const [prompt, ...later] = entries.slice(entries.findIndex((entry) => entry.id === id));
    if (prompt === undefined || later.some(({ type }) => type === 'reply')) return;
    conversation.jumpTo(prompt.parentId);
    this.#agent.reportStatus();
  }

  async #fail(error: unknown, wakePosition?: string): Promise<never> {
    if (!this.#agent.conversation.history.isRefused) throw error;
    const advice = await this.#rewindRefusedTurn(wakePosition);
    throw new StopError(`${messageOf(error)} ${advice}`, 'refusal');
  }

  async #rewindRefusedTurn(wakePosition?: string): Promise<string> {
    const advice = await (await import('./refused-turn.ts')).rewindRefusedTurn(this.#agent, wakePosition);
    this.#agent.reportStatus();
    return advice;
  }

  async #prepare(turn: Turn): Promise<void> {
    const { interactive, sandbox, events } = this.#agent.services;
    if (interactive) await this.#reviewConfig(turn.signal);
    await sandbox.offerToRestoreGitFiles();
    turn.stayIn(this.#agent.conversation);
    // An earlier claw, or one that was killed, has left it in.
    if (this.#agent.conversation.history.isRefused) events.warn(await this.#rewindRefusedTurn());
  }

  /** Runs the model's work as one step of undo, which `label` names. */
  async #tracked(label: string, signal: AbortSignal, work: () => Promise<TurnResult>): Promise<TurnResult> {
    const agent = this.#agent;
    const { checkpoints, structuredOutput, watchedFiles } = agent.services;
    structuredOutput?.reset();
    await checkpoints.promptStarted(this.#lastPromptId, label);
    this.#warming = setTimeout(() => this.#warmTools(), WARM_AFTER_MS);
    try {
      return await work();
    } catch (error) {
      if (signal.aborted) agent.conversation.note('The user interrupted you here.');
      throw error;
    } finally {
      clearTimeout(this.#warming);
      await checkpoints.promptEnded();
      if (watchedFiles.hasStarted() && !signal.aborted) await this.#reviewConfig(signal);
      agent.reportStatus();
    }
  }

  async #runToAnswer(signal: AbortSignal): Promise<TurnResult> {
    const agent = this.#agent;
    const { options, structuredOutput } = agent.services;
    for (;;) {
      const answer = await runLoop(agent, this.#loopOptions(signal), signal).catch((error: unknown) => {
        // The answer is in, and the limit has cost only the model's closing words.
        if (error instanceof LimitError && structuredOutput?.value !== undefined) return { text: '' };
        throw error;
      });
      // Where no wake can follow, a result that the model asked for is waited for within the turn.
      if (options.wakes || !(await agent.inbox.waitForEnd('awaited', signal))) {
        signal.throwIfAborted();
        return { reason: 'done', ...answer, structuredOutput: structuredOutput?.value };
      }
      await agent.inbox.deliver(agent.conversation);
    }
  }

  /** Logs the system prompt and then the prompt. One that is interrupted before then goes back to the person. */
  async #begin(typed: Prompt, text: string, signal: AbortSignal): Promise<PromptEvent> {
    const { services, sessionHooks, systemPrompt, client, events } = this.#agent;
    try {
      await sessionHooks.start(signal);
      services.overrides.saveModel();
      await unlessAborted(this.#agent.prepareModel(), signal);
      systemPrompt.reloadProject();
      const updated = systemPrompt.update();
      client.warm(this.#agent.model);
      await updated;
      await this.#agent.inbox.deliver(this.#agent.conversation);
      return await this.#logPrompt(typed, { text, steering: false }, signal);
    } catch (error) {
      if (signal.aborted) events.emit({ type: 'draft', text: typed.text });
      throw error;
    }
  }

  /** Resolves to the event that announces it. `text` is what the model gets, which a command may have made. If this throws, nothing was logged. */
  async #logPrompt(
    typed: Prompt,
    { text, steering }: { text: string; steering: boolean },
    signal: AbortSignal,
  ): Promise<PromptEvent> {
    const agent = this.#agent;
    const { block, halt, context } = await agent.fireHooks('UserPromptSubmit', { prompt: typed.text }, signal);
    const refusal = joinTexts(block, halt);
    if (refusal !== undefined) {
      throw new (halt === undefined ? PromptRefusedError : HookStopError)(`A hook refused the prompt: ${refusal}`);
    }
    const { blocks, seen, report } = await attachmentsOf(
      typed.isVerbatim ? { ...typed, text: '' } : typed,
      agent,
      signal,
    );
    // A hook that was cut short has not agreed to the prompt, and its files may be missing.
    signal.throwIfAborted();
    if (context !== undefined) agent.conversation.note(context);
    const ownWords = text === typed.text ? undefined : typed.text;
    const id = agent.conversation.record({ type: 'prompt', text, typed: ownWords, blocks, seen, steering });
    return { type: 'prompt', id, text: typed.text, ...report };
  }

  #loopOptions(signal: AbortSignal): LoopOptions {
    const agent = this.#agent;
    const { structuredOutput } = agent.services;
    return {
      answersByTool: structuredOutput !== undefined,
      afterStep: async (outcomes) => {
        this.#warming?.refresh();
        structuredOutput?.observe(outcomes);
        agent.reportStatus();
        if (outcomes.length > 0) await agent.inbox.deliver(agent.conversation);
        return this.#logSteering(signal);
      },
      async beforeStop(lastText, continuing) {
        const objection = structuredOutput?.objection();
        return objection === undefined
          ? agent.fireHooks('Stop', { lastText, continuing }, signal)
          : { block: objection };
      },
    };
  }

  /** Resolves to whether any entered the history. One that an interrupt holds up stays in line. */
  async #logSteering(signal: AbortSignal): Promise<boolean> {
    const { events } = this.#agent.services;
    let isSteered = false;
    for (let typed = this.#steering.shift(); typed !== undefined; typed = this.#steering.shift()) {
      try {
        events.emit(await this.#logPrompt(typed, { text: typed.text, steering: true }, signal));
        isSteered = true;
      } catch (error) {
        if (signal.aborted) this.#steering.unshift(typed);
        if (!(error instanceof PromptRefusedError) || signal.aborted) throw error;
        events.warn(error.message);
      }
    }
    return isSteered;
  }

  /** A subagent does the work, and the conversation gets only its report. */
  async #delegate(task: AgentTask): Promise<TurnResult> {
    const agent = this.#agent;
    const report = await agent.runSubagent(task);
    const reply = agent.conversation.recordText(agent.model, report);
    agent.events.emit({ type: 'text_delta', text: report });
    agent.events.emit({ type: 'reply', reply });
    return { reason: 'done', text: report };
  }

  /** Before and after the model's work, the person is at hand and nothing is half done. */
  async #reviewConfig(signal: AbortSignal): Promise<void> {
    const { config, prompter, events } = this.#agent.services;
    const notice = await config.reviewChanges((question) => prompter.ask(question, signal)).catch(messageOf);
    if (notice !== undefined) events.warn(notice);
  }

  #warmTools(): void {
    const { pluginHost, shell, overrides, interactive } = this.#agent.services;
    // The person's start-up files can take a second.
    void shell.profile();
    // In the terminal the rest would stall the echo of keys, and a person does not notice one cold call.
    if (interactive) return;
    pluginHost.warm();
    shell.warm(overrides.mode);
  }
}
