import path from 'node:path';
import { joinTexts } from '../../lib/text/strings.ts';
import type {
  AgentsApi,
  AgentType,
  Effort,
  BackgroundWork,
  BackgroundWorkOptions,
  Host,
  JsonObject,
  PermissionMode,
  ToolCall,
  ToolManifest,
} from '../../sdk/index.ts';
import { agentsSection, SUBAGENT_PROMPT, SUBAGENT_SECTION } from '../agent/agent-types.ts';
import type { ContextWindow, EventSink } from '../agent/contract.ts';
import type { Meter } from '../agent/meter.ts';
import { describeProjectState } from '../agent/project-state.ts';
import { environmentSection, modeSection } from '../agent/system-prompt.ts';
import { SystemPromptBuilder } from '../agent/system-prompt-builder.ts';
import { usefulTools } from '../agent/tool-list.ts';
import type { Conversation } from '../history/conversation.ts';
import type { ModelClient, ModelRequest } from '../model/contract.ts';
import { smallWindowWarning } from '../model/describe.ts';
import type { ApiContext } from '../plugin-api/context.ts';
import { createPluginApi } from '../plugin-api/index.ts';
import type { CallContext, CallingPlugin, PluginApi, PluginHost } from '../plugin-host/contract.ts';
import type { AgentTools, FireHooks, SchedulerDependencies } from '../scheduler/contract.ts';
import { createHookRunner } from '../scheduler/hooks.ts';
import { Scheduler } from '../scheduler/index.ts';
import type { Checkpoints } from '../undo/contract.ts';
import { pluginLimits, toolsWithin, type AgentLimits } from './agent-limits.ts';
import { Inbox } from './inbox.ts';
import type { Services } from './services.ts';
import { SessionHooks } from './session-hooks.ts';
import type { SubagentTask } from './subagent.ts';
import { askedBy } from './user-prompter.ts';

/** One agent: the session's services within that agent's limits. The loop and the plugin API both work on this object. */
export class AgentContext implements ApiContext {
  readonly services: Services;
  readonly limits: AgentLimits;
  readonly client: ModelClient;
  readonly events: EventSink;
  readonly outputDir: string;
  readonly tools: AgentTools;
  readonly fireHooks: FireHooks;
  readonly sessionHooks: SessionHooks;
  readonly inbox: Inbox;
  readonly scheduler: Scheduler;
  readonly systemPrompt: SystemPromptBuilder;
  readonly api: PluginApi;
  /** With every member, for claw's own code. */
  readonly host: Host;
  readonly main: AgentContext;
  #reportedWindow: number | undefined;

  readonly window: ContextWindow = {
    size: () => this.client.describe(this.model).contextWindow,
    threshold: () => this.services.config.get().compactThreshold,
  };

  /** `main` is left out for the main agent itself. */
  constructor(services: Services, limits: AgentLimits, main?: AgentContext, inbox = new Inbox(services.events)) {
    this.services = services;
    this.limits = limits;
    this.main = main ?? this;
    this.client = services.client;
    this.events = limits.events;
    this.outputDir = path.join(services.workspace.projectStateDir, 'outputs');
    this.tools = toolsWithin(limits, services);
    this.fireHooks = createHookRunner({ hooks: this.#hooks }, this.contextFor, services.events.warn);
    this.sessionHooks = new SessionHooks(services, this.fireHooks);
    this.inbox = inbox;
    this.scheduler = this.#createScheduler();
    this.systemPrompt = this.#createSystemPrompt();
    this.api = createPluginApi(this);
    this.host = this.api.hostFor();
  }

  get conversation(): Conversation {
    return this.limits.conversation();
  }

  get model(): string {
    return this.limits.model();
  }

  get effort(): Effort | undefined {
    return this.services.overrides.effort;
  }

  get meter(): Meter {
    return this.limits.meter();
  }

  get mode(): PermissionMode {
    return this.limits.maxLevel() === 'read-only' ? 'read-only' : this.services.overrides.mode;
  }

  get isSubagent(): boolean {
    return this.limits.depth > 0;
  }

  get callers(): readonly CallingPlugin[] {
    return this.limits.callers;
  }

  nextRequest(): ModelRequest {
    const { config, options } = this.services;
    const { system, tools, defersTools, effort, messageList } = this.conversation.history;
    return {
      model: this.model,
      effort: effort === undefined ? this.effort : effort.initial,
      effortChanges: effort?.changes,
      // A subagent never waits for a person to type, so the short cache life is enough.
      cacheTtl: this.isSubagent ? '5m' : config.get().cacheTtl,
      conversationId: this.conversation.header.id,
      rawEvents: options.rawEvents,
      system,
      tools,
      defersTools,
      messages: messageList.messages(),
    };
  }

  /** What a plugin's tool, command or hook is given. */
  readonly contextFor = (plugin: string, signal: AbortSignal, call?: ToolCall): CallContext => {
    const { workspace, processes, prompter, events } = this.services;
    const { conversation } = this;
    const { type, subagent } = this.limits;
    return {
      cwd: workspace.cwd,
      root: workspace.root,
      home: workspace.home,
      calledBy: this.limits.calledBy?.plugin,
      subagent: type && subagent && { type: type.name, callId: subagent.firstCallId },
      signal,
      exec: (file, args, options) => processes.exec(file, args, { signal, ...options }),
      state: {
        get: async (key) => conversation.history.stateOf(plugin, key),
        set: async (key, value) => void conversation.record({ type: 'state', plugin, key, value }),
      },
      ask: (question) => prompter.ask(question, signal, call),
      progress: (text) => events.notify('info', text.trimEnd()),
      api: this.api,
      untimed: (waiting) => waiting,
    };
  };

  /** A hook is not told of what it has itself caused, or it would never end, nor of the calls of the `start` that it waits for. */
  readonly #hooks: PluginHost['hooks'] = (event) =>
    this.services.pluginHost
      .hooks(event)
      .filter(
        (hook) =>
          !this.callers.some(({ plugin, part }) => plugin === hook.plugin && (part === 'hook' || part === 'start')),
      );

  /** Looks the model up, since its window and abilities shape the prompt. */
  async prepareModel(): Promise<void> {
    await this.client.prepare(this.model);
    const model = this.client.describe(this.model);
    if (model.id === model.name || model.contextWindow === this.#reportedWindow) return;
    this.#reportedWindow = model.contextWindow;
    this.reportStatus();
    const warning = smallWindowWarning(model);
    if (warning !== undefined) this.services.events.warn(warning);
  }

  reportStatus(): void {
    if (!this.isSubagent) this.events.emit({ type: 'status', status: this.main.host.conversation.status() });
  }

  beginBackgroundWork(work: BackgroundWorkOptions): BackgroundWork {
    const { turns, options } = this.services;
    // The person's own shell line, or a call from a plugin, is no reason for the model to go on.
    const isQuiet = turns.current?.conversation === undefined;
    return { ...this.inbox.begin(work, isQuiet), wakes: options.wakes === true && !isQuiet && !this.isSubagent };
  }

  leavePlanMode(): void {
    this.services.overrides.leavePlanMode();
    this.services.turns.current?.override({ readOnly: false });
  }

  endConversation(): Promise<void> {
    return this.sessionHooks.end('clear');
  }

  async runSubagent(task: SubagentTask, plugin?: string): Promise<string> {
    return (await import('./delegation.ts')).runSubagent(this, task, plugin);
  }

  async delegate(task: SubagentTask, plugin?: string): ReturnType<AgentsApi['delegate']> {
    return (await import('./delegation.ts')).delegate(this, task, plugin);
  }

  /** Whether its subagent gets a checkout. Within one, subagents share it. */
  isolates(type: AgentType | undefined, isAsked: boolean): boolean {
    return (isAsked || type?.isolated === true) && !type?.readOnly && this.services.workspace.original === undefined;
  }

  forSubagent(limits: AgentLimits, services: Services = this.services): AgentContext {
    return new AgentContext(services, limits, this.main);
  }

  actingFor(caller: CallingPlugin): AgentContext {
    return new AgentContext(this.services, pluginLimits(this.limits, caller), this.main, this.inbox);
  }

  readonly #approve: SchedulerDependencies['approve'] = (request, signal) => {
    const [plugin, label] = [this.callers.at(-1)?.plugin, this.limits.subagent?.label];
    const asker = plugin === undefined ? label : label ? `${label} of the plugin ${plugin}` : `The plugin ${plugin}`;
    const answer = this.services.prompter.approve(askedBy(asker, request), signal, this.sessionHooks.announceApproval);
    return this.callers.reduce((waiting, { untimed }) => untimed(waiting), answer);
  };

  /** Whether a call's subagent leaves the project's files alone for as long as the call lasts. */
  #isParallelAgent(type: unknown, input: JsonObject): boolean {
    const { agentTypes, subagents } = this.services;
    const earlier = subagents.find(input.agent);
    if (this.mode === 'read-only' || (earlier?.type ?? agentTypes.find(type))?.readOnly) return true;
    const isIsolated = earlier?.isIsolated ?? this.isolates(agentTypes.find(type), input.isolation === 'worktree');
    return isIsolated || (input.run_in_background === true && !this.isSubagent);
  }

  #createScheduler(): Scheduler {
    const { workspace, pluginHost, permissions, prompter, overrides, checkpoints, watchedFiles, secrets } =
      this.services;
    // A subagent or a plugin may also work between prompts, and that must be undoable too.
    const inStep = ({ requiredPermission }: ToolManifest): Checkpoints => {
      const label = this.limits.subagent?.label ?? this.limits.calledBy?.plugin;
      if (label !== undefined && requiredPermission !== 'read-only') checkpoints.ensureStep(label);
      return checkpoints;
    };
    return new Scheduler({
      tools: this.tools,
      fireHooks: this.fireHooks,
      contextFor: this.contextFor,
      outputDir: this.outputDir,
      isSubagent: this.isSubagent || this.limits.calledBy !== undefined,
      emit: this.events.emit,
      workspace,
      secrets,
      // No call of the person's is waiting for what `start` does, so its questions could come without end.
      approve: prompter.isPresent && !this.callers.some(({ part }) => part === 'start') ? this.#approve : undefined,
      hasPreToolUseHooks: () => pluginHost.hooks('PreToolUse').length > 0,
      isParallelAgent: (type, input) => this.#isParallelAgent(type, input),
      hiddenPaths: () => permissions.unsearchable(overrides.mode),
      modelReadsPdf: () => this.client.describe(this.model).readsPdf,
      seen: () => ({ files: this.conversation.history.seen, isInContext: true }),
      note: (text) => this.conversation.note(text),
      warnOfLoss: async (tool, input, signal) =>
        ['prompt', 'workspace-write'].includes(this.mode) ? inStep(tool).warnOfLoss(tool, input, signal) : undefined,
      track: (tool, input, run, signal) =>
        inStep(tool).track(tool, input, () => watchedFiles.trackCall(tool, input, run), signal),
    });
  }

  #createSystemPrompt(): SystemPromptBuilder {
    const { options, workspace, pluginHost, prompter, agentTypes, secrets } = this.services;
    const main = this.main.services;
    const { type } = this.limits;
    const instructions =
      type === undefined ? options.appendSystemPrompt : joinTexts(SUBAGENT_PROMPT, type.instructions);
    return new SystemPromptBuilder({
      customPrompt: type === undefined ? options.systemPrompt?.trim() || undefined : undefined,
      conversation: () => this.conversation,
      model: () => this.client.describe(this.model),
      effort: () => this.effort,
      inheritedTools: this.limits.inheritedTools,
      tools: () =>
        usefulTools(this.tools.offered(), this.conversation.history, {
          canAsk: prompter.takesQuestions,
          mode: this.mode,
          inherited: this.limits.inheritedTools,
        }),
      expectedTools: () => pluginHost.expectedTools.prefixes(),
      projectSections: async () => [
        ...(await pluginHost.sections()),
        ...agentsSection(agentTypes.list(), this.tools.offered()),
        ...(instructions ? [{ key: type === undefined ? 'instructions' : SUBAGENT_SECTION, text: instructions }] : []),
      ],
      sessionSections: () => [
        environmentSection(workspace),
        modeSection(
          this.mode,
          prompter.isPresent && !this.isSubagent,
          pluginHost.toolWithRole('plan-approval')?.manifest.name,
        ),
      ],
      projectState: () =>
        describeProjectState({
          // A checkout may not have its files yet, and they will be the same.
          workspace: main.workspace,
          isHidden: main.permissions.isHidden,
          mask: (text) => secrets.maskSystemPrompt(text),
        }),
    });
  }
}
