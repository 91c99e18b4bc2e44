import type { ToolsApi } from '../../sdk/index.ts';
import { toSpec } from '../agent/tool-list.ts';
import { MaskedOutput } from '../scheduler/masked-output.ts';
import { saveOutput } from '../scheduler/output.ts';
import type { ApiContext } from './context.ts';

export function toolsApi(agent: ApiContext): ToolsApi {
  const { pluginHost, secrets } = agent.services;
  return {
    list: () => pluginHost.tools().map(({ manifest }) => manifest),
    offered: () => agent.tools.offered(),
    commands: () => pluginHost.commands().map(({ manifest }) => manifest),
    call: async (name, input, signal) => (await agent.scheduler.callDirectly(name, input, signal)).result,
    load: (callId, names) => loadTools(agent, callId, names),
    expect: pluginHost.expectedTools.expect,
    awaitExpected: pluginHost.expectedTools.waitBriefly,
    collectOutput: () => new MaskedOutput(secrets, agent.outputDir),
    saveOutput: (bytes) => saveOutput(bytes, agent.outputDir),
  };
}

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
