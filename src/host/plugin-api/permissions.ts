import type { JsonObject, PermissionsApi, ToolManifest } from '../../sdk/index.ts';
import { parsedInput } from '../scheduler/input.ts';
import type { ApiContext } from './context.ts';
import type { Rows } from './row.ts';

/** A check runs on the main thread. */
const MAX_CHECKED_CHARS = 100_000;

export const permissionRows: Rows<PermissionsApi> = {
  mode: {
    handler:
      ({ agent }) =>
      () =>
        agent.mode,
    open: { kind: 'sync', summary: 'The permission mode.' },
  },
  check: {
    handler:
      ({ agent, actor }) =>
      async (name, input) =>
        actor().tools.decide(...(await callOf(agent, name, input))),
    open: {
      kind: 'async',
      summary: 'Whether a call by this plugin would run, need approval or be refused.',
      args: ({ line, jsonObject }) => [
        line.describe('tool'),
        jsonObject
          .refine((input) => JSON.stringify(input).length <= MAX_CHECKED_CHARS, 'is too large to check')
          .describe('input'),
      ],
      maxPerMinute: 600,
    },
  },
  // Not open, since a plugin's pattern could hold the main thread.
  matches: {
    handler:
      ({ agent, services }) =>
      async (rule, name, input) =>
        services.permissions.matches(rule, ...(await callOf(agent, name, input))),
  },
  isHidden: {
    handler: ({ services }) => services.permissions.isHidden,
    open: {
      kind: 'sync',
      summary: 'Whether a path is denied to every tool.',
      args: ({ filePath }) => [filePath.describe('path')],
    },
  },
  hiddenPaths: {
    handler:
      ({ services }) =>
      () =>
        services.permissions.boundary('read-only').hiddenPaths,
    open: { kind: 'sync', summary: 'Globs of the paths that are denied to every tool.' },
  },
  setMode: {
    handler:
      ({ agent, services }) =>
      (mode) => {
        services.overrides.setMode(mode);
        agent.reportStatus();
      },
  },
  leavePlanMode: {
    handler:
      ({ agent }) =>
      () => {
        agent.leavePlanMode();
        agent.reportStatus();
      },
  },
  allowForTurn: { handler: ({ services }) => services.permissions.allowForTurn },
};

async function callOf(agent: ApiContext, name: string, input: JsonObject): Promise<[ToolManifest, JsonObject]> {
  const tool = agent.tools.find(name);
  if (tool === undefined) throw new Error(`There is no tool named ${name}. Run "claw manifest" to list them.`);
  return [tool.manifest, await parsedInput(tool, input)];
}
