import { VERSION } from '../../lib/installation.ts';
import type { Host } from '../../sdk/index.ts';
import { checkpointsApi } from './checkpoints.ts';
import type { ApiContext } from './context.ts';
import { conversationApi } from './conversation.ts';
import { modelApi } from './model.ts';
import { permissionsApi } from './permissions.ts';
import { toolsApi } from './tools.ts';

/**
 * All that a plugin may ask of the host, an entry for each area. `sdk/host/` declares the areas.
 * Each agent has its own, and the main agent's is also what front ends get.
 */
export function createHost(agent: ApiContext): Host {
  const { services } = agent;
  const { workspace, agentTypes } = services;
  return {
    version: VERSION,
    interactive: services.interactive,
    workspace,
    settings: services.config,
    permissions: permissionsApi(agent),
    secrets: services.secrets,
    conversation: conversationApi(agent),
    model: modelApi(agent),
    tools: toolsApi(agent),
    agents: {
      types: () => agentTypes.list(),
      define: (type) => agentTypes.define(type),
      run: (task) => agent.runSubagent(task),
    },
    shell: services.shell,
    checkpoints: checkpointsApi(agent),
    watchedFiles: {
      offerReverts: async (request, ask) =>
        (await import('../watched-files/revert.ts')).offerReverts(workspace, request, ask),
    },
    plugins: services.pluginHost.api,
    exec: services.processes.exec,
    readGit: services.readGit,
    notify: services.events.notify,
    show: (views) => agent.events.emit({ type: 'output', views }),
  };
}
