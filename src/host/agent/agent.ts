import type { HookReply } from '../../sdk/index.ts';
import type { Conversation } from '../history/conversation.ts';
import type { CallOutcome, FireHooks, ModelClient, ModelRequest, ToolExecutor } from '../model/contract.ts';
import type { Meter } from './meter.ts';

/** All that the turn loop works with. The main agent and each subagent have one. */
export interface Agent {
  conversation: Conversation;
  client: ModelClient;
  executor: ToolExecutor;
  fireHooks: FireHooks;
  meter: Meter;
  requestOptions(): Pick<ModelRequest, 'model' | 'effort' | 'cacheTtl' | 'window' | 'rawEvents'>;
  /** Logs the prefix if a new one is due, and otherwise any news. */
  brief(): Promise<void>;
  window: ContextWindow;
  /** False where the answer comes through a tool, so that an empty last reply is in order. */
  answersInText: boolean;
  /** Runs after each step. It resolves to whether prompts that were typed meanwhile are now in the history. */
  afterStep(outcomes: readonly CallOutcome[]): Promise<boolean>;
  /** Asks the hooks whether the agent may stop. */
  beforeStop(lastText: string, continuing: boolean): Promise<HookReply>;
}

export interface ContextWindow {
  size(): number;
  /** The share of the window at which the history is compacted. */
  threshold(): number;
  /** The server has shown the window to be this small. */
  learn(size: number): void;
}

/** The one way from a history to a request. */
export function nextRequest(agent: Agent): ModelRequest {
  const { system, tools, transcript } = agent.conversation.history;
  return { ...agent.requestOptions(), system, tools, messages: transcript.messages() };
}
