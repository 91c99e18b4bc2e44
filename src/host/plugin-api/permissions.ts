import type { JsonObject, PermissionsApi, ToolManifest } from '../../sdk/index.ts';
import { parsedInput } from '../scheduler/input.ts';
import type { ApiContext } from './context.ts';

export function permissionsApi(agent: ApiContext): PermissionsApi {
  const { overrides, permissions } = agent.services;

  async function callOf(name: string, input: JsonObject): Promise<[ToolManifest, JsonObject]> {
    const tool = agent.tools.find(name);
    if (tool === undefined) throw new Error(`There is no tool named ${name}. Run "claw manifest" to list them.`);
    return [tool.manifest, await parsedInput(tool, input)];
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
    check: async (name, input) => agent.tools.decide(...(await callOf(name, input))),
    matches: async (rule, name, input) => permissions.matches(rule, ...(await callOf(name, input))),
    isHidden: permissions.isHidden,
    hiddenPaths: () => permissions.boundary('read-only').hiddenPaths,
  };
}
