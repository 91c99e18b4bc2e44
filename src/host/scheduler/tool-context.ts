import type { PermissionLevel, ToolCall, ToolContext } from '../../sdk/index.ts';
import type { CallContext, RegisteredTool } from '../plugin-host/contract.ts';
import type { SchedulerDependencies } from './contract.ts';

export function toolContext(
  { call, tool, confinement }: { call: ToolCall; tool: RegisteredTool; confinement: PermissionLevel },
  deps: SchedulerDependencies,
  signal: AbortSignal,
  abilities: Pick<ToolContext, 'authorize'> & Partial<Pick<ToolContext, 'ask' | 'progress'>>,
): CallContext<ToolContext> {
  // The call may move or remove a .env file, and then show what was in it.
  deps.secrets.refresh('');
  const context = deps.contextFor(tool.manifest.plugin, signal);
  const { progress = context.progress } = abilities;
  return {
    ...context,
    callId: call.id,
    isSubagent: deps.isSubagent,
    confinement,
    hiddenPaths: deps.hiddenPaths(),
    modelReadsPdf: deps.modelReadsPdf(),
    lastSeen: (path) => Promise.resolve(deps.lastSeen(path)),
    ...abilities,
    progress: (text) => progress(deps.secrets.mask(text)),
  };
}
