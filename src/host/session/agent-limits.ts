import { unlessAborted } from '../../lib/async/abort.ts';
import { nearest } from '../../lib/text/nearest.ts';
import {
  lowerLevel,
  type AgentType,
  type Decision,
  type JsonObject,
  type PermissionLevel,
  type ToolManifest,
} from '../../sdk/index.ts';
import type { EventSink } from '../agent/contract.ts';
import type { Meter } from '../agent/meter.ts';
import { withEditFormat } from '../agent/tool-list.ts';
import type { Conversation } from '../history/conversation.ts';
import type { ToolSpec } from '../model/contract.ts';
import { namesOf, splitByNames } from '../permissions/acts-as.ts';
import { stricterOf } from '../permissions/decide.ts';
import type { CallingPlugin } from '../plugin-host/contract.ts';
import type { AgentTools } from '../scheduler/contract.ts';
import type { Services } from './services.ts';
import type { Subagent } from './subagent.ts';

const MAX_CALLERS = 4;

/** What sets one agent of a session apart from the others. */
export interface AgentLimits {
  /** 0 for the main agent. */
  depth: number;
  type?: AgentType;
  /** Set for a subagent. */
  subagent?: Pick<Subagent, 'firstCallId' | 'label'>;
  /** The parent's tool list, with which a request can start from the parent's cache. `allows` still decides what runs. */
  inheritedTools: readonly ToolSpec[];
  events: EventSink;
  conversation(): Conversation;
  model(): string;
  meter(): Meter;
  /** The level that it is held to, on top of the session's mode. */
  maxLevel(): PermissionLevel;
  /** The plugins that it works for, outermost first. */
  callers: readonly CallingPlugin[];
  /** The last of them, where it makes the calls itself. */
  calledBy?: CallingPlugin;
  allows(tool: ToolManifest): boolean;
  /** Lists of rules such as `Bash(git *)`. Each list must cover every call of the tool. */
  rulesFor(tool: ToolManifest): string[][];
}

export function mainAgentLimits({ activeConversation, turns, overrides, options, events }: Services): AgentLimits {
  return {
    depth: 0,
    inheritedTools: [],
    events,
    conversation: () => turns.current?.conversation ?? activeConversation.current,
    model: () => turns.current?.model ?? overrides.model,
    meter: () => turns.meter,
    maxLevel: () => (turns.current?.isReadOnly ? 'read-only' : 'danger-full-access'),
    callers: [],
    allows: (tool) =>
      options.onlyTools === undefined || tool.role === 'final-answer' || isNamedIn(options.onlyTools, tool),
    rulesFor: () => [],
  };
}

/** The same agent, for the calls and subagents that a plugin asks for. */
export function pluginLimits(limits: AgentLimits, caller: CallingPlugin): AgentLimits {
  const callers = [...limits.callers, caller];
  if (callers.length > MAX_CALLERS) {
    const names = callers.map(({ plugin }) => plugin).join(', ');
    throw new Error(`Plugins may call one another ${MAX_CALLERS} deep at most, and this would be: ${names}.`);
  }
  return { ...limits, callers, calledBy: caller, maxLevel: () => lowerLevel(limits.maxLevel(), caller.level) };
}

/** Why one of these plugins may not call the tool, which would give it more than the user agreed to at install. */
function undeclaredUse({ name, callerNeeds }: ToolManifest, callers: readonly CallingPlugin[]): string | undefined {
  if (callerNeeds === undefined) return undefined;
  const caller = callers.find(({ uses }) => !callerNeeds.some((capability) => uses.includes(capability)));
  const needed = callerNeeds.map((capability) => `"${capability}"`).join(' or ');
  return (
    caller &&
    `The plugin ${caller.plugin} did not declare ${needed}, which ${name} needs. Add it to the plugin's "uses".`
  );
}

/** Takes names and aliases in any letter case, a prefix such as `mcp__server`, and a rule such as `Bash(git *)`. */
export function isNamedIn(names: readonly string[], tool: ToolManifest): boolean {
  const own = namesOf(tool).map((known) => known.toLowerCase());
  return names.some((written) => {
    const wanted = written
      .toLowerCase()
      .replace(/\(.*|__\*$/s, '')
      .trim();
    return wanted === '*' || own.some((known) => known === wanted || known.startsWith(`${wanted}__`));
  });
}

export function toolsWithin(limits: AgentLimits, services: Services): AgentTools {
  const { pluginHost, permissions, overrides, client, ready } = services;
  /** A tool in the other edit format still runs, since the history may hold its calls from another model. */
  function offered(): ToolManifest[] {
    const manifests = pluginHost.tools().map(({ manifest }) => manifest);
    const usable = manifests.filter(
      (tool) => tool.unavailable === undefined && limits.allows(tool) && !permissions.isBanned(tool),
    );
    return withEditFormat(usable, client.describe(limits.model()).writesPatches ? 'patch' : 'text');
  }

  /** A plugin that failed to load may have had the tool. */
  function explainMissing(name: string): string {
    const names = offered().map((tool) => tool.name);
    const guess = nearest(name, names);
    const failures = pluginHost.api.list().flatMap(({ state, problems }) => (state === 'failed' ? problems : []));
    const missing = `There is no tool named ${name}.${guess === undefined ? '' : ` Did you mean ${guess}?`}`;
    return [missing, ...failures].join('\n');
  }

  async function decidePart(tool: ToolManifest, input: JsonObject, mustAsk: string | undefined): Promise<Decision> {
    // A part may go by more names than its tool, as a patch's new file goes by `Write`.
    const further = tool.access?.actsAs?.filter(({ whenSet }) => whenSet !== undefined).map(({ name }) => name) ?? [];
    if (further.length > 0 && !limits.allows(tool))
      return {
        behavior: 'deny',
        reason: `This agent may not use ${further.join(' or ')}, so leave out the changes that would need it.`,
      };
    const undeclared = undeclaredUse(tool, limits.callers);
    if (undeclared !== undefined) return { behavior: 'deny', reason: undeclared };
    for (const rules of limits.rulesFor(tool)) {
      const isCovered = await permissions.covers(rules, tool, input);
      if (!isCovered) return { behavior: 'deny', reason: `This agent may use only ${rules.join(', ')}.` };
    }
    const usual = await permissions.decide(tool, input, overrides.mode, mustAsk);
    const level = limits.maxLevel();
    if (usual.behavior === 'deny' || level === 'danger-full-access') return usual;
    // An agent that is held to a level still needs what the session's mode would need, so it never gets more.
    const held = await permissions.decideWithin(tool, input, level, mustAsk);
    if (held.behavior !== 'deny')
      return {
        ...(usual.behavior === 'ask' ? usual : held),
        confinement: lowerLevel(usual.confinement, held.confinement),
      };
    const caller = limits.callers.find((other) => other.level === level);
    const lead = `Refused, since the plugin ${caller?.plugin} declares no more than ${level}`;
    return caller ? { ...held, reason: held.reason.replace(`Refused in ${level} mode`, () => lead) } : held;
  }

  return {
    offered,
    find: pluginHost.findTool,

    async resolve(name, signal) {
      if (ready !== undefined) await unlessAborted(ready, signal);
      if (pluginHost.findTool(name) === undefined) await pluginHost.expectedTools.waitFor(name, signal);
      const tool = pluginHost.findTool(name);
      if (tool === undefined) return explainMissing(name);
      if (!limits.allows(tool.manifest)) return `The tool ${name} is not on offer here.`;
      const { unavailable } = tool.manifest;
      return unavailable === undefined ? tool : `The tool ${name} is not available. ${unavailable}`;
    },

    async decide(tool, input, mustAsk) {
      const parts = splitByNames(tool, input).map((part) => decidePart(part.tool, part.input, mustAsk));
      return (await Promise.all(parts)).reduce(stricterOf);
    },
  };
}
