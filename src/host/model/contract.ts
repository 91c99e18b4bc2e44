import type {
  Approval,
  ApprovalRequest,
  Effort,
  HookEvent,
  HookInputs,
  HookReply,
  JsonObject,
  Message,
  ModelInfo,
  Question,
  Reply,
  StreamEvent,
  ToolCall,
  ToolResult,
  ToolUseBlock,
} from '../../sdk/index.ts';

/** A tool as the API takes it. */
export interface ToolSpec {
  name: string;
  description: string;
  input_schema: JsonObject;
  defer_loading?: boolean;
}

/** Arrays and messages are never changed once sent, so a client may cache by identity. */
export interface ModelRequest {
  model: string;
  effort?: Effort;
  /** Up to three parts, the longest-lived first: claw's own, the project's and the session's. */
  system: readonly string[];
  tools: readonly ToolSpec[];
  serverTools?: readonly JsonObject[];
  messages: readonly Message[];
  /** Absent for a request whose prefix will not be seen again. */
  cacheTtl?: '5m' | '1h';
  /** The model's window, if the caller knows it better. It bounds the reply's length. */
  window?: number;
  toolChoice?: 'none';
  rawEvents?: boolean;
}

export type ModelEvent =
  | StreamEvent
  /** Comes as soon as a call's block is complete, before the reply is known to be valid. */
  | { type: 'tool_use'; block: ToolUseBlock }
  /** What the server had counted when a stream broke off or was interrupted. */
  | ({ type: 'unfinished' } & Pick<Reply, 'model' | 'usage' | 'costUsd'>);

/** The one field of a call whose input was not a JSON object. It holds the start of that input. */
export const UNREADABLE_INPUT = 'unreadable_input';

/** The prompt is longer than the model's window. */
export class ContextOverflowError extends Error {
  /** The window, if the server named it. */
  readonly window: number | undefined;

  constructor(message: string, window?: number) {
    super(message);
    this.window = window;
  }
}

/** The server will not take back the history's thinking blocks. */
export class StaleThinkingError extends Error {}

/** The server will not take an image or a document. */
export class RefusedMediaError extends Error {}

export interface ModelClient {
  /** Takes a name or an alias. */
  describe(model: string): ModelInfo;
  known(): ModelInfo[];
  /** Loads what a request needs, for a caller that is waiting on something else. It sends nothing. */
  warm?(): void;
  /** Retries by itself. It ends with exactly one `reply`, or throws an error that names the cause and the next step. */
  stream(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent, void>;
  close(): void;
}

export interface PermissionPrompter {
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval>;
  ask?(question: Question, signal: AbortSignal): Promise<string[] | undefined>;
}

export interface CallOutcome {
  call: ToolCall;
  summary: string;
  result: ToolResult;
  seen?: Record<string, string>;
  /** What hooks want the model to know. */
  context?: string;
  /** A hook's reason to end the turn. */
  halt?: string;
  /** The permissions, a hook or the person refused the call. */
  denied?: boolean;
}

/** Hears of each step before the next is taken. If it throws, no further call runs. */
export interface CallRecorder {
  /** A call that may change something is about to run. */
  starting(call: ToolCall): void;
  ended(outcome: CallOutcome): void;
}

/** The calls of one reply. */
export interface ToolRound {
  /** The reply still streams, and this call is complete. A harmless one may start. */
  offer(call: ToolCall): void;
  /** Runs the calls, or with `refusal` gives each that error instead. Either way, each ends exactly once. */
  settle(calls: readonly ToolCall[], recorder: CallRecorder, refusal?: string): Promise<CallOutcome[]>;
  /** Stops what started early, and forgets it. */
  drop(): void;
}

export interface ToolExecutor {
  openRound(signal: AbortSignal): ToolRound;
}

export type FireHooks = <Event extends HookEvent>(
  event: Event,
  input: HookInputs[Event],
  signal: AbortSignal,
) => Promise<HookReply>;
