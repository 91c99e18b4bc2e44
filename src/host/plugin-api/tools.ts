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
    load(callId, names) {
      const found = agent.tools.offered().filter(({ name }) => names.includes(name));
      const { defersTools } = agent.client.describe(agent.model);
      const tools = found.map((tool) => ({ ...toSpec(tool), ...(defersTools && { defer_loading: true }) }));
      agent.conversation.record({ type: 'tools', callId, tools });
    },
    expect: pluginHost.expectedTools.expect,
    awaitExpected: pluginHost.expectedTools.waitBriefly,
    collectOutput: () => new MaskedOutput(secrets, agent.outputDir),
    saveOutput: (bytes) => saveOutput(bytes, agent.outputDir),
  };
}
