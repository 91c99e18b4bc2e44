import type {
  AgentsApi,
  AgentTask,
  ConversationApi,
  Delegation,
  Effort,
  Host,
  PermissionMode,
  TaskCounts,
  TasksApi,
  Workspace,
} from '../../sdk/index.ts';
import type { AgentTypes } from '../agent/agent-types.ts';
import type { Agent, EventSink } from '../agent/contract.ts';
import type { Config } from '../config/contract.ts';
import type { ActiveConversation } from '../history/active-conversation.ts';
import type { Conversation } from '../history/conversation.ts';
import type { ConversationStore } from '../history/store.ts';
import type { Permissions } from '../permissions/contract.ts';
import type { CallingPlugin, Grant, PluginHost } from '../plugin-host/contract.ts';
import type { Processes } from '../processes/index.ts';
import type { Secrets } from '../secrets/index.ts';
import type { Shell } from '../shell/index.ts';
import type { Checkpoints } from '../undo/contract.ts';
import type { WatchedFiles } from '../watched-files/index.ts';

/** The parts of a session that plugins can reach. */
export interface ApiServices {
  readonly interactive: boolean;
  readonly workspace: Workspace;
  readonly config: Config;
  readonly watchedFiles: WatchedFiles;
  readonly permissions: Permissions;
  readonly secrets: Secrets;
  readonly processes: Processes;
  readonly readGit: Host['readGit'];
  readonly shell: Shell;
  readonly tasks: TasksApi & { counts(): TaskCounts | undefined };
  readonly checkpoints: Checkpoints;
  readonly pluginHost: PluginHost;
  readonly agentTypes: AgentTypes;
  readonly store: ConversationStore;
  readonly activeConversation: ActiveConversation;
  readonly events: EventSink & Pick<Host, 'notify'>;
  readonly turns: { readonly current: { signal: AbortSignal; conversation: Conversation | undefined } | undefined };
  readonly subagents: { clear(): Promise<void>; stopSince(time: number): Promise<void> };
  readonly overrides: {
    setModel(model: string): void;
    setEffort(effort: Effort | undefined): void;
    setMode(mode: PermissionMode): void;
  };
}

/** The agent that a plugin is working for. */
export interface ApiContext extends Agent {
  readonly services: ApiServices;
  readonly mode: PermissionMode;
  readonly main: ApiContext;
  readonly callers: readonly CallingPlugin[];
  /** Where output that is too long for the model is kept. */
  readonly outputDir: string;
  readonly inbox: { silence(): void; clear(): void };
  beginBackgroundWork: ConversationApi['beginBackgroundWork'];
  /** Tells the front end of the model, the mode and the size of the context. */
  prepareModel(): Promise<void>;
  reportStatus(): void;
  leavePlanMode(): void;
  /** Fires the hooks for a conversation that is being cleared. */
  endConversation(): Promise<void>;
  /** `plugin` is charged with it. */
  runSubagent(task: AgentTask, plugin?: string): Promise<string>;
  delegate(task: AgentTask & Delegation, plugin?: string): ReturnType<AgentsApi['delegate']>;
  /** This agent, held to a plugin's level. */
  actingFor(caller: CallingPlugin): ApiContext;
}

/** Who uses a member of the host. */
export interface Caller {
  agent: ApiContext;
  services: ApiServices;
  /** Absent for a front end. */
  plugin?: string;
  /** Absent for code that may use everything. */
  grant?: Grant;
  /** The plugin under whose name a cost is counted: the first of those that led to this call. */
  payer?: string;
  /** For work that was given no signal. */
  signal(this: void): AbortSignal;
  /** The agent that makes its tool calls and runs its subagents. */
  actor(this: void): ApiContext;
}
