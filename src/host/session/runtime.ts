import path from 'node:path';
import { nearest } from '../../lib/text/nearest.ts';
import { joinTexts } from '../../lib/text/strings.ts';
import type { Host, ModelInfo } from '../../sdk/index.ts';
import type { Agent, ContextWindow } from '../agent/agent.ts';
import { agentsSection, findAgentType, SUBAGENT_PROMPT } from '../agent/agent-types.ts';
import { describeGitState } from '../agent/git-state.ts';
import { Meter } from '../agent/meter.ts';
import { environmentSection, modeSection } from '../agent/system-prompt.ts';
import { Briefer } from '../agent/system-prompt-builder.ts';
import type { FireHooks, ToolExecutor } from '../model/contract.ts';
import type { CallContext, RegisteredTool } from '../plugin-host/contract.ts';
import { Round } from '../scheduler/batch.ts';
import type { SchedulerDependencies } from '../scheduler/dependencies.ts';
import { DirectCalls } from '../scheduler/direct-calls.ts';
import { createHookRunner } from '../scheduler/hooks.ts';
import { decide, modeOf, offeredTools, type Scope } from './scope.ts';
import type { Services } from './services.ts';
import { SessionHooks } from './session-hooks.ts';

const DEFAULT_COMPACT_THRESHOLD = 0.8;

/** Fits the session's services to one agent: its scheduler, its hooks, and what its plugins are given. */
export class Runtime {
  readonly services: Services;
  readonly scope: Scope;
  readonly host: Host;
  readonly fireHooks: FireHooks;
  readonly executor: ToolExecutor;
  readonly scheduling: SchedulerDependencies;
  readonly directCalls: DirectCalls;
  readonly sessionHooks: SessionHooks = new SessionHooks(this);

  constructor(services: Services, scope: Scope, createHost: (runtime: Runtime) => Host) {
    this.services = services;
    this.scope = scope;
    this.fireHooks = createHookRunner(services.registry, this.contextFor, services.outbox.warn);
    this.scheduling = this.#schedulerDependencies();
    this.executor = { openRound: (signal) => new Round(this.scheduling, signal) };
    this.directCalls = new DirectCalls(this.scheduling, (text) => scope.conversation().note(text));
    this.host = createHost(this);
  }

  /** Outside a turn there is no limit to keep. */
  get meter(): Meter {
    return this.services.state.turn?.meter ?? new Meter({});
  }

  readonly contextFor = (plugin: string, signal: AbortSignal): CallContext => {
    const { workspace, processes, person, outbox } = this.services;
    const conversation = this.scope.conversation();
    return {
      cwd: workspace.cwd,
      root: workspace.root,
      home: workspace.home,
      signal,
      exec: (file, args, options) => processes.exec(file, args, { signal, ...options }),
      state: {
        get: async (key) => conversation.history.stateOf(plugin, key),
        set: async (key, value) => void conversation.record({ type: 'state', plugin, key, value }),
      },
      ask: (question) => person.ask(question, signal),
      progress: (text) => outbox.notify('info', text.trimEnd()),
      host: this.host,
    };
  };

  window(): ContextWindow {
    const { client, config, state } = this.services;
    const model = (): ModelInfo => client.describe(this.scope.model());
    const size = (): number => {
      const { id, contextWindow } = model();
      return state.learnedWindows.get(id) ?? contextWindow;
    };
    return {
      size,
      threshold: () => config.get().compactThreshold ?? DEFAULT_COMPACT_THRESHOLD,
      learn: (shown) => state.learnedWindows.set(model().id, Math.min(shown, size())),
    };
  }

  briefer(): Briefer {
    const { services, scope } = this;
    const { options, registry, workspace, person } = services;
    const extra =
      scope.type === undefined ? options.appendSystemPrompt : joinTexts(SUBAGENT_PROMPT, scope.type.instructions);
    return new Briefer(scope.conversation(), {
      customPrompt: scope.type === undefined ? options.systemPrompt?.trim() || undefined : undefined,
      model: () => services.client.describe(scope.model()).id,
      tools: () => offeredTools(services, scope),
      expectedTools: () => services.expectedTools.prefixes(),
      projectSections: async () => [
        ...(await registry.sections()),
        ...agentsSection(services.state.agentTypes, offeredTools(services, scope)),
        ...(extra ? [{ key: 'instructions', text: extra }] : []),
      ],
      sessionSections: () => [
        environmentSection(workspace),
        modeSection(modeOf(services, scope), person.isPresent && scope.depth === 0),
      ],
      gitState: () => describeGitState(services.processes.readGit),
    });
  }

  /** The agent for one prompt. */
  agent(turn: Partial<Pick<Agent, 'answersInText' | 'afterStep' | 'beforeStop'>> = {}): Agent {
    const { client, choices, config, options } = this.services;
    const briefer = this.briefer();
    const window = this.window();
    // A subagent never waits for a person to type, so the short cache life is enough.
    const cacheTtl = this.scope.depth > 0 ? '5m' : config.get().cacheTtl;
    return {
      answersInText: true,
      afterStep: async () => false,
      beforeStop: async () => ({}),
      ...turn,
      conversation: this.scope.conversation(),
      client,
      executor: this.executor,
      fireHooks: this.fireHooks,
      meter: this.meter,
      window,
      brief: () => briefer.brief(),
      requestOptions: () => ({
        model: this.scope.model(),
        effort: choices.effort,
        cacheTtl,
        window: window.size(),
        rawEvents: options.rawEvents,
      }),
    };
  }

  #schedulerDependencies(): SchedulerDependencies {
    const { services, scope } = this;
    const { registry, permissions, person, state } = services;
    return {
      findTool: (name) => registry.findTool(name),
      resolveTool: (name, signal) => this.#resolveTool(name, signal),
      decide: (tool, input, mustAsk) => decide(services, scope, tool, input, mustAsk),
      approve: person.isPresent ? (request, signal) => person.approve(request, signal) : undefined,
      fireHooks: this.fireHooks,
      hasGuards: () => registry.hooks('PreToolUse').length > 0,
      isReadOnlyAgent: (type) =>
        modeOf(services, scope) === 'read-only' || findAgentType(state.agentTypes, type)?.readOnly === true,
      contextFor: this.contextFor,
      hiddenPaths: () => permissions.unsearchable(services.choices.mode),
      modelReadsPdf: () => services.client.describe(scope.model()).readsPdf,
      lastSeen: (file) => scope.conversation().history.seen.get(file),
      warnOfLoss: async (tool, input, signal) =>
        ['prompt', 'workspace-write'].includes(modeOf(services, scope))
          ? services.checkpoints.warnOfLoss(tool, input, signal)
          : undefined,
      secrets: services.secrets,
      track: (tool, input, run, signal) =>
        services.checkpoints.track(tool, input, () => services.writes.trackCall(tool, input, run), signal),
      place: services.workspace,
      isSubagent: scope.depth > 0,
      outputDir: path.join(services.workspace.projectStateDir, 'outputs'),
      emit: scope.emit,
    };
  }

  async #resolveTool(name: string, signal: AbortSignal): Promise<RegisteredTool | string> {
    const { registry, expectedTools } = this.services;
    if (registry.findTool(name) === undefined) await expectedTools.waitFor(name, signal);
    const tool = registry.findTool(name);
    if (tool === undefined) return this.#explainMissing(name);
    if (!this.scope.allows(tool.manifest)) return `The tool ${name} is not on offer here.`;
    return tool.manifest.unavailable === undefined
      ? tool
      : `The tool ${name} is not available. ${tool.manifest.unavailable}`;
  }

  /** A plugin that failed to load may have had the tool. */
  #explainMissing(name: string): string {
    const names = offeredTools(this.services, this.scope).map((offered) => offered.name);
    const guess = nearest(name, names);
    const failures = this.host.plugins.list().flatMap(({ state, problems }) => (state === 'failed' ? problems : []));
    return [`There is no tool named ${name}.${guess === undefined ? '' : ` Did you mean ${guess}?`}`, ...failures].join(
      '\n',
    );
  }
}
