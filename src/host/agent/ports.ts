import type {
  Approval,
  ApprovalRequest,
  JsonObject,
  Message,
  ModelInfo,
  Question,
  StreamEvent,
  ToolUseBlock,
} from '../../sdk/index.ts';
import type { Effort } from '../../sdk/settings/model.ts';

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
  toolChoice?: 'none';
  rawEvents?: boolean;
}

/** `tool_use` comes as soon as a call's block is complete, before the reply is known to be valid. */
export type ModelEvent = StreamEvent | { type: 'tool_use'; block: ToolUseBlock };

/** The prompt is longer than the model's window. */
export class ContextOverflowError extends Error {
  /** The window, if the server named it. */
  readonly window: number | undefined;

  constructor(message: string, window?: number) {
    super(message);
    this.window = window;
  }
}

export interface ModelClient {
  /** Takes a name or an alias. */
  describe(model: string): ModelInfo;
  known(): ModelInfo[];
  /** Retries by itself. It ends with exactly one `reply`, or throws an error that names the cause and the next step. */
  stream(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent, void>;
  close(): void;
}

export interface PermissionPrompter {
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval>;
  ask?(question: Question, signal: AbortSignal): Promise<string[] | undefined>;
}
