import type { Effort, SessionEvent } from '../../sdk/index.ts';
import type { Conversation } from '../history/conversation.ts';
import type { ModelClient, ModelRequest } from '../model/contract.ts';
import type { AgentTools, FireHooks } from '../scheduler/contract.ts';
import type { Scheduler } from '../scheduler/index.ts';
import type { Meter } from './meter.ts';
import type { SystemPromptBuilder } from './system-prompt-builder.ts';

/** What the loop needs of the main agent or a subagent. session/agent-context.ts implements it. */
export interface Agent {
  readonly conversation: Conversation;
  readonly client: ModelClient;
  readonly scheduler: Scheduler;
  readonly tools: AgentTools;
  readonly systemPrompt: SystemPromptBuilder;
  readonly window: ContextWindow;
  readonly meter: Meter;
  readonly events: EventSink;
  readonly fireHooks: FireHooks;
  /** The model's name or alias. */
  readonly model: string;
  /** What the person has chosen, which the history may not have yet. */
  readonly effort: Effort | undefined;
  /** The one way from the history to a request. */
  nextRequest(): ModelRequest;
}

export interface EventSink {
  emit(event: SessionEvent): void;
  /** Settles once the front end has taken all that was emitted. Waiting for it lets a slow one slow the stream. */
  drained(): Promise<void> | undefined;
}

export interface ContextWindow {
  size(): number;
  /** The share of the window at which the history is compacted, if the person has set one. */
  threshold(): number | undefined;
}
