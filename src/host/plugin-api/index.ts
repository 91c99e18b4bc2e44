import { VERSION } from '../../lib/installation.ts';
import type {
  AgentsApi,
  Host,
  Message,
  ModelApi,
  PermissionsApi,
  Reply,
  SideRequest,
  ToolManifest,
  ToolsApi,
} from '../../sdk/index.ts';
import { askAside } from '../agent/side-request.ts';
import { toSpec } from '../agent/tool-list.ts';
import { MaskedOutput } from '../scheduler/masked-output.ts';
import { saveOutput } from '../scheduler/output.ts';
import { relay } from '../session/relay.ts';
import type { Runtime } from '../session/runtime.ts';
import { decide, modeOf, offeredTools } from '../session/scope.ts';
import { runSubagent } from '../session/subagent.ts';
import { conversationApi, reportStatus } from './conversation.ts';

/** How often a side request goes on after a server tool has paused it. */
const MAX_PAUSES = 4;

/** The session as one agent's plugins see it. The main agent's is also what front ends get. */
export function createHost(runtime: Runtime): Host {
  const { options, workspace, config, processes, checkpoints, registry, outbox } = runtime.services;
  return {
    version: VERSION,
    interactive: options.interactive === true,
    workspace,
    settings: config,
    permissions: permissionsApi(runtime),
    secrets: runtime.services.secrets,
    conversation: conversationApi(runtime),
    model: modelApi(runtime),
    tools: toolsApi(runtime),
    agents: agentsApi(runtime),
    shell: processes.shell,
    checkpoints: checkpoints.api,
    watchedFiles: {
      offerReverts: async (request, ask) =>
        (await import('../watched-files/revert.ts')).offerReverts(workspace, request, ask),
    },
    plugins: registry.api,
    exec: processes.exec,
    readGit: processes.readGit,
    notify: outbox.notify,
    show: (views) => runtime.scope.emit({ type: 'output', views }),
  };
}

function permissionsApi(runtime: Runtime): PermissionsApi {
  const { services, scope } = runtime;
  const { choices, state, registry, permissions } = services;

  function manifestOf(name: string): ToolManifest {
    const tool = registry.findTool(name);
    if (tool === undefined) throw new Error(`There is no tool named ${name}. Run "claw manifest" to list them.`);
    return tool.manifest;
  }

  return {
    mode: () => modeOf(services, scope),
    setMode(mode) {
      choices.mode = mode;
      reportStatus(runtime);
    },
    leavePlanMode() {
      choices.leavePlanMode();
      if (state.turn !== undefined) state.turn.readOnly = false;
      reportStatus(runtime);
    },
    allowForTurn: permissions.allowForTurn,
    check: async (name, input) => decide(services, scope, manifestOf(name), input),
    matches: async (rule, name, input) => permissions.matches(rule, manifestOf(name), input),
    isHidden: permissions.isHidden,
    hiddenPaths: () => permissions.boundary('read-only').hiddenPaths,
  };
}

function modelApi(runtime: Runtime): ModelApi {
  const { client, choices, state, secrets } = runtime.services;

  async function complete({ prompt, system, model, serverTools, signal }: SideRequest): Promise<Reply> {
    const base = {
      model: model ?? runtime.scope.model(),
      system: system === undefined ? [] : [secrets.mask(system)],
      tools: [],
      serverTools,
    };
    const asked: Message = { role: 'user', content: [{ type: 'text', text: secrets.mask(prompt) }] };
    let content: Reply['content'] = [];
    for (let pauses = 0; ; pauses++) {
      const messages: Message[] = pauses === 0 ? [asked] : [asked, { role: 'assistant', content }];
      const asker = { meter: runtime.meter, client, conversation: state.conversation };
      const reply = await relay(askAside(asker, { ...base, messages }, signal), runtime.scope.emit);
      content = [...content, ...reply.content];
      if (reply.stopReason !== 'pause_turn' || pauses === MAX_PAUSES) return { ...reply, content };
    }
  }

  return {
    current: () => client.describe(runtime.scope.model()),
    known: () => client.known(),
    use(model) {
      choices.model = model;
      reportStatus(runtime);
    },
    setEffort(effort) {
      choices.effort = effort;
      reportStatus(runtime);
    },
    complete,
  };
}

function toolsApi(runtime: Runtime): ToolsApi {
  const { services, scope } = runtime;
  const { registry, expectedTools, client } = services;
  return {
    list: () => registry.tools().map(({ manifest }) => manifest),
    offered: () => offeredTools(services, scope),
    commands: () => registry.commands().map(({ manifest }) => manifest),
    call: async (name, input, signal) => (await runtime.directCalls.call(name, input, signal)).result,
    load(callId, names) {
      const found = offeredTools(services, scope).filter(({ name }) => names.includes(name));
      const { defersTools } = client.describe(scope.model());
      const tools = found.map((tool) => ({ ...toSpec(tool), ...(defersTools && { defer_loading: true }) }));
      scope.conversation().record({ type: 'tools', callId, tools });
    },
    expect: expectedTools.expect,
    awaitExpected: expectedTools.waitBriefly,
    collectOutput: () => new MaskedOutput(services.secrets, runtime.scheduling.outputDir),
    saveOutput: (bytes) => saveOutput(bytes, runtime.scheduling.outputDir),
  };
}

function agentsApi(runtime: Runtime): AgentsApi {
  const { state } = runtime.services;
  return {
    types: () => state.agentTypes,
    define(type) {
      const replaced = state.agentTypes.filter(({ name }) => name.toLowerCase() === type.name.toLowerCase());
      state.agentTypes = [...state.agentTypes.filter((other) => !replaced.includes(other)), type];
      return () => {
        state.agentTypes = state.agentTypes.flatMap((other) => (other === type ? replaced : other));
      };
    },
    run: (task) => runSubagent(runtime, task, createHost),
  };
}
