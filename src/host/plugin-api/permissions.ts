import type { PermissionsApi, ToolManifest } from '../../sdk/index.ts';
import type { ApiContext } from './context.ts';

export function permissionsApi(agent: ApiContext): PermissionsApi {
  const { overrides, permissions } = agent.services;

  function manifestOf(name: string): ToolManifest {
    const tool = agent.tools.find(name);
    if (tool === undefined) throw new Error(`There is no tool named ${name}. Run "claw manifest" to list them.`);
    return tool.manifest;
  }

  return {
    mode: () => agent.mode,
    setMode(mode) {
      overrides.setMode(mode);
      agent.reportStatus();
    },
    leavePlanMode() {
      agent.leavePlanMode();
      agent.reportStatus();
    },
    allowForTurn: permissions.allowForTurn,
    check: async (name, input) => agent.tools.decide(manifestOf(name), input),
    matches: async (rule, name, input) => permissions.matches(rule, manifestOf(name), input),
    isHidden: permissions.isHidden,
    hiddenPaths: () => permissions.boundary('read-only').hiddenPaths,
  };
}
