import {
  PERMISSION_LEVELS,
  type AgentType,
  type Decision,
  type JsonObject,
  type PermissionMode,
  type SessionEvent,
  type ToolManifest,
} from '../../sdk/index.ts';
import type { Conversation } from '../history/conversation.ts';
import type { Services } from './services.ts';

/** What sets one agent of a session apart from the others. */
export interface Scope {
  conversation(): Conversation;
  model(): string;
  /** Whether it is held to reading, on top of the session's mode. */
  isReadOnly(): boolean;
  allows(tool: ToolManifest): boolean;
  /** Lists of rules such as `Bash(git *)`. Each list must cover every call of the tool. */
  limitsOn(tool: ToolManifest): string[][];
  emit(event: SessionEvent): void;
  /** 0 for the main agent. */
  depth: number;
  type?: AgentType;
}

export function mainScope({ state, choices, options, outbox }: Services): Scope {
  return {
    conversation: () => state.conversation,
    model: () => state.turn?.model ?? choices.model,
    isReadOnly: () => state.turn?.readOnly === true,
    allows: (tool) =>
      options.onlyTools === undefined || tool.plugin === 'structured-output' || isNamedIn(options.onlyTools, tool),
    limitsOn: () => [],
    emit: outbox.emit,
    depth: 0,
  };
}

/** Takes names and aliases in any letter case, a prefix such as `mcp__server`, and a rule such as `Bash(git *)`. */
export function isNamedIn(names: readonly string[], { name, aliases = [] }: ToolManifest): boolean {
  const own = [name, ...aliases].map((known) => known.toLowerCase());
  return names.some((written) => {
    const wanted = written
      .toLowerCase()
      .replace(/\(.*|__\*$/s, '')
      .trim();
    return wanted === '*' || own.some((known) => known === wanted || known.startsWith(`${wanted}__`));
  });
}

export function offeredTools({ registry, permissions }: Services, scope: Scope): ToolManifest[] {
  const manifests = registry.tools().map(({ manifest }) => manifest);
  return manifests.filter(
    (tool) => tool.unavailable === undefined && scope.allows(tool) && !permissions.isBanned(tool),
  );
}

export function modeOf({ choices }: Services, scope: Scope): PermissionMode {
  return scope.isReadOnly() ? 'read-only' : choices.mode;
}

/** An agent that is held to reading still needs what the session's mode would need, so it never gets more. */
export async function decide(
  { permissions, choices }: Services,
  scope: Scope,
  tool: ToolManifest,
  input: JsonObject,
  mustAsk?: string,
): Promise<Decision> {
  for (const rules of scope.limitsOn(tool)) {
    const isCovered = await permissions.covers(rules, tool, input);
    if (!isCovered) return { behavior: 'deny', reason: `This agent may use only ${rules.join(', ')}.` };
  }
  const usual = await permissions.decide(tool, input, choices.mode, mustAsk);
  if (usual.behavior === 'deny' || !scope.isReadOnly()) return usual;
  const reading = await permissions.decide(tool, input, 'read-only', mustAsk);
  if (reading.behavior === 'deny') return reading;
  const confinement = PERMISSION_LEVELS.find((level) => level === usual.confinement || level === reading.confinement);
  return { ...(usual.behavior === 'ask' ? usual : reading), confinement: confinement ?? 'read-only' };
}
