import type {
  Effort,
  JsonObject,
  Message,
  ModelInfo,
  Price,
  Reply,
  StreamEvent,
  ToolUseBlock,
} from '../../sdk/index.ts';

/** A tool as the API takes it. */
export interface ToolSpec {
  name: string;
  description: string;
  input_schema: JsonObject;
  defer_loading?: boolean;
  /** In Lark, for a tool whose input is one text. A server that can enforce it takes that text without JSON around it. */
  grammar?: string;
}

export const CACHE_TTL_MS: Readonly<Record<'5m' | '1h', number>> = { '5m': 5 * 60_000, '1h': 60 * 60_000 };

export interface EffortChange {
  /** The index of the user message whose reply is the first at this effort. */
  message: number;
  effort: Effort;
}

/** What a request cost. */
export type Charge = Pick<Reply, 'model' | 'usage' | 'costUsd'>;

/** Arrays and messages are never changed once sent, so a client may cache by identity. */
export interface ModelRequest {
  model: string;
  /** The effort at the start. The cache is bound to it. */
  effort?: Effort;
  effortChanges?: readonly EffortChange[];
  /** Up to three parts, the longest-lived first: claw's own, the project's and the session's. */
  system: readonly string[];
  tools: readonly ToolSpec[];
  /** A deferred tool may join `tools` later. */
  defersTools?: boolean;
  serverTools?: readonly JsonObject[];
  messages: readonly Message[];
  /** Added to the last message, which must be the user's, and not cached. */
  suffix?: string;
  /** Absent for a request whose prefix will not be seen again. */
  cacheTtl?: '5m' | '1h';
  /** Lets a server send a conversation's requests to the machine that has them cached. */
  conversationId?: string;
  toolChoice?: 'none';
  rawEvents?: boolean;
  /** The client's own record of the protocol's options that the server will not take. */
  refusedOptions?: readonly string[];
}

export type ModelEvent =
  | StreamEvent
  /** Comes as soon as a call's block is complete, before the reply is known to be valid. */
  | { type: 'tool_use'; block: ToolUseBlock }
  /** What the server had counted when a stream broke off or was interrupted. */
  | ({ type: 'unfinished' } & Charge);

/** A model takes a minute to write a long file, and an event after each so many characters shows that it is not stuck. */
export const INPUT_PROGRESS_CHARS = 500;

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

/** The server will not take back what is bound to the request's prefix, such as the history's thinking blocks. */
export class StalePrefixError extends Error {}

/** A gateway does not know deferred tools, or an effort in a message. The client goes on without both. */
export class RefusedFeatureError extends StalePrefixError {}

/** The server will not take an image or a document. */
export class RefusedMediaError extends Error {}

/** A request has failed, and will not be tried again. */
export class RequestError extends Error {
  /** That of the last answer, if there was one. */
  readonly status: number | undefined;

  constructor(message: string, status: number | undefined, cause: unknown) {
    super(message, { cause });
    this.status = status;
  }
}

/** There is no key or login for the model, or its server has refused it. */
export class CredentialsError extends RequestError {}

export interface ModelClient {
  /** Takes a name or an alias. A named provider's model is known in full only after `prepare`. */
  describe(model: string): ModelInfo;
  /**
   * The model for work that a session on `from` hands to `wanted`. Agent files and models write `haiku` by habit, so such
   * a name stays on `from`: work goes to another provider only if `wanted` names one.
   */
  delegate(wanted: string, from: string): string;
  /** Keeps the key of the model's provider, and any that the settings name, from every command and plugin that starts from now on. */
  withholdKey(model: string): void;
  /** Readies a model for use: it withholds the key, and looks the model up. */
  prepare(model: string): Promise<void>;
  /** The price from the settings or a catalog. It asks no server. */
  priceOf(model: string): Promise<Price | undefined>;
  /** The Claude models. */
  known(): ModelInfo[];
  /** The models of every provider that has a key or answers. */
  available(scope?: 'configured'): Promise<ModelInfo[]>;
  /** As `claw login` does. It resolves to a sentence that says where the key is. */
  storeKey(provider: string, key: string): Promise<string>;
  /** Loads what a request needs, for a caller that is waiting on something else. It sends nothing. */
  warm(model: string): void;
  /** Retries by itself. It ends with exactly one `reply`, or throws an error that names the cause and the next step. */
  stream(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent, void>;
  /** Sends a request again for no reply, which renews its cache entry at the price of a read. It does not retry. */
  refreshCache(request: ModelRequest, signal: AbortSignal): Promise<Charge>;
  close(): void;
}
