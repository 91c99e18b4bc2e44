// How far one run of a plugin's code may reach.
import { PERMISSION_LEVELS, type Access, type PermissionLevel, type ToolManifest } from '../../sdk/index.ts';
import type { CallContext, Grant } from './contract.ts';
import type { PluginDescription } from './runner/describe.ts';
import { partNamed, type Invocation, type InvocationContext } from './runner/invoke.ts';

const READ_ONLY: Access = { requiredPermission: 'read-only' };

export function toolNamed({ tools }: PluginDescription, name: string): ToolManifest {
  return partNamed(
    tools.map(({ manifest }) => manifest),
    name,
  );
}

export function accessFor(description: PluginDescription, invocation: Invocation): Access {
  if (invocation.kind === 'command') return partNamed(description.commands, invocation.command);
  if (invocation.kind === 'run') return toolNamed(description, invocation.tool);
  return (invocation.kind === 'preview' ? undefined : description.hookAccess) ?? READ_ONLY;
}

export function grantFor(
  description: PluginDescription,
  invocation: Invocation,
  { signal, untimed, callId }: CallContext<InvocationContext>,
  isThirdParty: boolean,
): Grant {
  const { uses = [], commands } = description;
  const isImmediate = invocation.kind === 'command' && partNamed(commands, invocation.command).immediate;
  // Such a tool needs nothing itself, since each call of its subagent is judged.
  const isAgentTool = invocation.kind === 'run' && toolNamed(description, invocation.tool).access?.agent !== undefined;
  const level = isAgentTool ? widestLevel(description) : accessFor(description, invocation).requiredPermission;
  return { uses, level, part: isImmediate ? 'immediate' : invocation.kind, isThirdParty, signal, untimed, callId };
}

/** For code in claw's own process, which is held to its `uses` only if it declares them. */
export function inProcessContext(
  description: PluginDescription,
  invocation: Invocation,
  callContext: CallContext<InvocationContext>,
): InvocationContext {
  const { api, untimed: _untimed, ...context } = callContext;
  const grant = description.uses && grantFor(description, invocation, callContext, false);
  return { ...context, options: {}, host: api.hostFor(description.name, grant) };
}

/** Of the parts that the install question shows. Even a plugin with none is imported, and can then read. */
export function widestLevel({ tools, commands, hooks, steps = [], hookAccess }: PluginDescription): PermissionLevel {
  const parts = [
    ...tools.map(({ manifest }) => manifest),
    ...commands,
    ...[...hooks, ...steps].flatMap(() => hookAccess ?? []),
  ];
  return PERMISSION_LEVELS.findLast((level) => parts.some((part) => part.requiredPermission === level)) ?? 'read-only';
}
