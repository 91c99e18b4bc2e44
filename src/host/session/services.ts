import type { AgentType, Workspace } from '../../sdk/index.ts';
import type { Meter } from '../agent/meter.ts';
import type { StructuredOutput } from '../agent/structured-output.ts';
import type { Config } from '../config/contract.ts';
import type { Conversation } from '../history/conversation.ts';
import type { ConversationStore } from '../history/store.ts';
import type { ModelClient } from '../model/contract.ts';
import type { Permissions } from '../permissions/contract.ts';
import type { Registry } from '../plugin-host/contract.ts';
import type { ExpectedTools } from '../plugin-host/expected-tools.ts';
import type { Processes } from '../sandbox/options.ts';
import type { Secrets } from '../secrets/index.ts';
import type { Checkpoints } from '../undo/contract.ts';
import type { WriteTracker } from '../watched-files/contract.ts';
import type { Choices } from './choices.ts';
import type { SessionOptions } from './contract.ts';
import type { Outbox } from './outbox.ts';
import type { Person } from './person.ts';

/** What changes as a session goes on. */
export interface SessionState {
  conversation: Conversation;
  /** Why the SessionStart hooks are due, if they are. */
  pendingStart: 'startup' | 'resume' | 'clear' | undefined;
  /** What holds for the running turn alone. */
  turn: { meter: Meter; signal: AbortSignal; readOnly?: boolean; model?: string } | undefined;
  agentTypes: AgentType[];
  /** The windows that servers have shown to be smaller than the model table says. */
  learnedWindows: Map<string, number>;
}

/** What a session's main agent and its subagents share. */
export interface Services {
  options: SessionOptions;
  workspace: Workspace;
  config: Config;
  permissions: Permissions;
  processes: Processes;
  registry: Registry;
  client: ModelClient;
  checkpoints: Checkpoints;
  secrets: Secrets;
  writes: WriteTracker;
  store: ConversationStore;
  outbox: Outbox;
  person: Person;
  choices: Choices;
  expectedTools: ExpectedTools;
  structuredOutput: StructuredOutput | undefined;
  state: SessionState;
}
