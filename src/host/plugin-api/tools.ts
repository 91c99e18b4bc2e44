import type { ToolsApi } from '../../sdk/index.ts';
import { toSpec } from '../agent/tool-list.ts';
import { MaskedOutput } from '../scheduler/masked-output.ts';
import { saveOutput } from '../scheduler/output.ts';
import type { ApiContext } from './context.ts';
import type { Rows } from './row.ts';

export const toolRows: Rows<ToolsApi> = {
  list: {
    handler:
      ({ services }) =>
      () =>
        services.pluginHost.tools().map(({ manifest }) => manifest),
    open: { kind: 'sync', summary: 'Every tool that is loaded, with its schema.' },
  },
  offered: {
    handler:
      ({ agent }) =>
      () =>
        agent.tools.offered(),
    open: { kind: 'sync', summary: 'The tools that the model may call.' },
  },
  commands: {
    handler:
      ({ services }) =>
      () =>
        services.pluginHost.commands().map(({ manifest }) => manifest),
    open: { kind: 'sync', summary: 'The slash commands.' },
  },
  call: {
    handler:
      (caller) =>
      async (name, input, signal = caller.signal()) => {
        // Such a tool would answer for the model, leave plan mode or run a subagent.
        if (caller.grant && caller.agent.tools.find(name)?.manifest.conversationOnly)
          throw new Error(`${name} is only for the model, so a plugin cannot call it.`);
        return (await caller.actor().scheduler.callDirectly(name, input, signal)).result;
      },
    open: {
      needs: 'tools',
      kind: 'async',
      summary:
        "Runs a tool under the usual rules, hooks and approvals, with at most the calling code's `requiredPermission`.",
      args: ({ line, jsonObject }) => [line.describe('name'), jsonObject.describe('input')],
    },
  },
  load: {
    handler:
      ({ agent }) =>
      (callId, names) =>
        loadTools(agent, callId, names),
  },
  expect: { handler: ({ services }) => services.pluginHost.expectedTools.expect },
  awaitExpected: { handler: ({ services }) => services.pluginHost.expectedTools.waitBriefly },
  collectOutput: {
    handler:
      ({ agent, services }) =>
      () =>
        new MaskedOutput(services.secrets, agent.outputDir),
  },
  saveOutput: {
    handler:
      ({ agent }) =>
      (bytes) =>
        saveOutput(bytes, agent.outputDir),
  },
};

function loadTools(agent: ApiContext, callId: string, names: readonly string[]): void {
  const { conversation } = agent;
  const { messageList, tools: listed } = conversation.history;
  const { defersTools } = agent.client.describe(agent.model);
  const caller = messageList.toolOf(callId);
  // A deferred tool reaches the model only through the result of one of its own calls.
  if (defersTools && caller === undefined) return;
  // A search has nothing to say but the tools, so it names them also when they are loaded already.
  const isSearch = agent.tools.find(caller ?? '')?.manifest.role === 'tool-search';
  const tools = agent.tools
    .offered()
    .filter(({ name }) => names.includes(name) && (isSearch || !listed.some((tool) => tool.name === name)))
    .map((tool) => ({ ...toSpec(tool), ...(defersTools && { defer_loading: true }) }));
  if (tools.length > 0) conversation.record({ type: 'tools', callId, tools, keepsResult: !isSearch });
}
