import type { Workspace } from '../../sdk/index.ts';
import { AgentTypes } from '../agent/agent-types.ts';
import { StructuredOutput } from '../agent/structured-output.ts';
import type { Config } from '../config/contract.ts';
import { readGit } from '../git/read-git.ts';
import { ActiveConversation } from '../history/active-conversation.ts';
import { ConversationStore } from '../history/store.ts';
import type { ModelClient } from '../model/contract.ts';
import { createModelClient } from '../model/index.ts';
import type { Boundary } from '../permissions/contract.ts';
import { createPermissions } from '../permissions/index.ts';
import type { Policy } from '../permissions/policy.ts';
import type { ApiServices } from '../plugin-api/context.ts';
import { createPluginHost } from '../plugin-host/index.ts';
import { createProcesses } from '../processes/index.ts';
import type { SandboxOptions, SandboxPrompts } from '../sandbox/contract.ts';
import { createSandbox, type Sandbox } from '../sandbox/index.ts';
import { Secrets } from '../secrets/index.ts';
import { createShell, type Shell } from '../shell/index.ts';
import { createCheckpoints } from '../undo/index.ts';
import { createWatchedFiles, type WatchedFiles } from '../watched-files/index.ts';
import type { SessionOptions } from './contract.ts';
import { EventBus } from './events.ts';
import { SessionOverrides } from './overrides.ts';
import { sandboxPrompts } from './sandbox-prompts.ts';
import { Subagents } from './subagents.ts';
import { TaskList } from './task-list.ts';
import { TurnRunner } from './turn.ts';
import { UserPrompter } from './user-prompter.ts';

/** What a session's agents share. An isolated one has its own of the parts that touch files. Each part keeps its own state, and none is ever replaced. */
export interface Services extends ApiServices {
  readonly options: SessionOptions;
  readonly events: EventBus;
  readonly overrides: SessionOverrides;
  readonly prompter: UserPrompter;
  readonly turns: TurnRunner;
  readonly subagents: Subagents;
  readonly tasks: TaskList;
  readonly client: ModelClient;
  readonly sandbox: Sandbox;
  /** What the person has let sandboxed commands reach for the rest of the session, whichever agent asked. */
  readonly sandboxGrants: Set<string>;
  readonly watchedFiles: WatchedFiles;
  readonly structuredOutput: StructuredOutput | undefined;
  /** Set in an isolated subagent's checkout. It settles once the files are there. */
  readonly ready?: Promise<void>;
}

/** Builds a session's parts, and connects them. */
export async function createServices(options: SessionOptions, workspace: Workspace, config: Config): Promise<Services> {
  const interactive = options.interactive === true;
  const events = new EventBus();
  const { notify, warn } = events;
  const prompts = sandboxPrompts(() => services);
  const execution = createExecution(workspace, config, { ...prompts, notify });
  const { permissions, shell } = execution;
  const boundary = (): Boundary => permissions.boundary('workspace-write');
  const secrets = new Secrets({ workspace, settings: config, shellCwd: shell.cwd });
  const isTransient = options.persist === false;
  const store = new ConversationStore(workspace, secrets, warn, isTransient);
  const activeConversation = await firstConversation(store, options);
  const conversationId = (): string => activeConversation.current.header.id;
  const overrides = new SessionOverrides(config, activeConversation, options.settings?.model);
  const isReadOnly = (): boolean => overrides.mode === 'read-only';
  const watchedFiles = createWatchedFiles({ workspace, config, boundary, isReadOnly, interactive, notify });
  const checkpoints = createCheckpoints({
    workspace,
    boundary,
    shellCwd: shell.cwd,
    conversationId,
    isTransient,
    notify,
  });
  const services: Services = {
    ...execution,
    options,
    interactive,
    workspace,
    config,
    events,
    secrets,
    store,
    activeConversation,
    overrides,
    sandboxGrants: new Set(),
    watchedFiles,
    readGit: (args) => readGit(workspace, args),
    pluginHost: createPluginHost({ ...execution, workspace, config, watchedFiles, isReadOnly }),
    client: createModelClient({ workspace, settings: config }),
    checkpoints,
    prompter: new UserPrompter(options, config, warn),
    turns: new TurnRunner({ limits: options, events, permissions, watchedFiles, checkpoints }),
    subagents: new Subagents(),
    tasks: new TaskList({ workspace, secrets, findBackground: options.backgroundTasks }),
    agentTypes: new AgentTypes(),
    structuredOutput: options.outputSchema && new StructuredOutput(options.outputSchema),
  };
  return services;
}

async function firstConversation(
  store: ConversationStore,
  { resume, fork, sessionId }: SessionOptions,
): Promise<ActiveConversation> {
  if (resume === undefined) return new ActiveConversation(store.copy([], undefined, sessionId), 'startup');
  if (sessionId !== undefined && !fork)
    throw new Error('A resumed conversation keeps its id. To give it another, also fork it.');
  return new ActiveConversation(await store.open(resume, fork, sessionId), 'resume');
}

/** What runs programs. The sandbox is built from the permission rules, and the rules ask whether there is one. */
export function createExecution(
  workspace: Workspace,
  config: Config,
  user: SandboxPrompts & Pick<SandboxOptions, 'notify'>,
  inherited?: { policy(this: void): Policy; shell: Shell; sandbox: Sandbox },
): Pick<Services, 'permissions' | 'processes' | 'sandbox' | 'shell'> {
  const permissions = createPermissions({
    workspace,
    config,
    policy: inherited?.policy,
    shellCwd: () => shell.cwd(),
    shellDefinitions: () => shell.profile(),
    isSandboxed: async () => (await sandbox.status()).available,
  });
  const { boundary } = permissions;
  const processes = createProcesses(workspace);
  const sandbox = createSandbox({ ...user, workspace, settings: config, boundary }, processes, inherited?.sandbox);
  const shell = createShell({ workspace, processes, sandbox, boundary, notify: user.notify, parent: inherited?.shell });
  return { permissions, processes, sandbox, shell };
}
