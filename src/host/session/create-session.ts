import type { SessionSummary, Workspace } from '../../sdk/index.ts';
import { BUILT_IN_AGENTS } from '../agent/agent-types.ts';
import { StructuredOutput } from '../agent/structured-output.ts';
import type { Config } from '../config/contract.ts';
import { loadConfig } from '../config/index.ts';
import { findWorkspace } from '../config/workspace.ts';
import { ConversationStore } from '../history/store.ts';
import { createModelClient } from '../model/index.ts';
import { createPermissions } from '../permissions/index.ts';
import type { RegistryServices } from '../plugin-host/contract.ts';
import { ExpectedTools } from '../plugin-host/expected-tools.ts';
import { createRegistry } from '../plugin-host/index.ts';
import type { ProcessesOptions } from '../sandbox/options.ts';
import { Secrets } from '../secrets/index.ts';
import { createProcesses } from '../shell/index.ts';
import { createCheckpoints } from '../undo/index.ts';
import { createWriteTracker } from '../watched-files/index.ts';
import { Choices } from './choices.ts';
import type { Session, SessionOptions } from './contract.ts';
import { createDomainGate } from './domain-gate.ts';
import { refuseUnknownOptions } from './known-options.ts';
import { Outbox } from './outbox.ts';
import { Person } from './person.ts';
import { sandboxQuestions } from './sandbox-questions.ts';
import type { Services, SessionState } from './services.ts';
import { startSession } from './session.ts';

/** Opens a session. This is the one place where the implementations are wired together. */
export async function createSession(options: SessionOptions = {}): Promise<Session> {
  refuseUnknownOptions(options);
  const { workspace, config } = await openProject(options);
  const outbox = new Outbox();
  const { notify, warn } = outbox;
  const secrets = new Secrets({ workspace, settings: config, shellCwd: () => processes.shell.cwd() });
  const store = new ConversationStore(workspace, secrets, warn);
  const state: SessionState = {
    conversation: options.resume === undefined ? store.create() : await store.open(options.resume, options.fork),
    pendingStart: options.resume === undefined ? 'startup' : 'resume',
    turn: undefined,
    agentTypes: [...BUILT_IN_AGENTS],
    learnedWindows: new Map(),
  };
  const domainGate = createDomainGate(() => services);
  const questions = sandboxQuestions(() => services);
  const { permissions, processes } = createConfinement(workspace, config, { ...questions, ...domainGate, notify });
  const writes = createWriteTracker({
    workspace,
    config,
    boundary: () => permissions.boundary('workspace-write'),
    isReadOnly: () => services.choices.mode === 'read-only',
    interactive: options.interactive === true,
    notify,
  });
  const services: Services = {
    options,
    workspace,
    config,
    permissions,
    processes,
    registry: createRegistry({ workspace, config, permissions, processes, writes }),
    client: createModelClient({ workspace, settings: config }),
    checkpoints: createCheckpoints({
      workspace,
      boundary: () => permissions.boundary('workspace-write'),
      shellCwd: () => processes.shell.cwd(),
      conversationId: () => state.conversation.header.id,
      notify,
    }),
    secrets,
    writes,
    store,
    outbox,
    person: new Person(options, config, warn),
    choices: new Choices(config, () => state.conversation, options.settings?.model),
    expectedTools: new ExpectedTools(),
    structuredOutput: options.outputSchema && new StructuredOutput(options.outputSchema),
    state,
  };
  return startSession(services);
}

/** Lends what managing plugins needs. It opens no session, so no hook or MCP server starts. */
export async function withPluginServices<T>(
  options: SessionOptions,
  use: (services: RegistryServices) => Promise<T>,
): Promise<T> {
  const { workspace, config } = await openProject(options);
  const confinement = createConfinement(workspace, config, {
    allowDomain: async () => false,
    allowGitSsh: async () => false,
    allowFolder: async () => false,
    ask: async () => undefined,
    canAsk: () => false,
    notify: () => {},
  });
  try {
    return await use({ workspace, config, ...confinement });
  } finally {
    await confinement.processes.close();
  }
}

/** A project's conversations, newest first. It opens no session, so it runs nothing of the project's. */
export function listConversations(options: Pick<SessionOptions, 'cwd' | 'env'>, limit?: number): SessionSummary[] {
  const workspace = workspaceOf(options);
  const secrets = new Secrets({ workspace, settings: { get: () => ({}) } });
  return new ConversationStore(workspace, secrets, () => {}).list(limit);
}

function workspaceOf({ cwd = process.cwd(), env = { ...process.env } }: SessionOptions): Workspace {
  return findWorkspace(cwd, env);
}

/** The workspace and its settings, whose `env` is part of the workspace's. */
export async function openProject(options: SessionOptions): Promise<{ workspace: Workspace; config: Config }> {
  const { settings: overrides, trust: trustOnce, interactive, mcpConfigs, strictMcpConfig } = options;
  const workspace = workspaceOf(options);
  const config = await loadConfig({ workspace, overrides, trustOnce, interactive, mcpConfigs, strictMcpConfig });
  return { workspace: { ...workspace, env: { ...workspace.env, ...config.get().env } }, config };
}

/** Each needs the other: the sandbox is built from the rules, and the rules depend on whether there is one. */
function createConfinement(
  workspace: Workspace,
  config: Config,
  person: Omit<ProcessesOptions, 'workspace' | 'settings' | 'boundary'>,
): Pick<Services, 'permissions' | 'processes'> {
  const permissions = createPermissions({
    workspace,
    config,
    shellCwd: () => processes.shell.cwd(),
    isSandboxed: async () => (await processes.shell.sandbox()).available,
  });
  const processes = createProcesses({ workspace, settings: config, boundary: permissions.boundary, ...person });
  return { permissions, processes };
}
