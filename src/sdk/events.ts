import type { Json, JsonObject } from '../lib/json.ts';
import type { Status, Todo } from './host/conversation.ts';
import type { ContentBlock, Reply, Spending, StopReason } from './messages.ts';
import type { View } from './views.ts';

export interface ToolCall {
  id: string;
  name: string;
  input: JsonObject;
}

/** Says that a result's text is what a program printed, so a terminal shows the end of it. */
export interface PrintedOutput {
  /** How many of the last lines are notes for the model. */
  noteLines: number;
  /** A few words for the person, such as `Exit code 1`. */
  outcome?: string;
}

/** How a terminal lists a tool's calls. */
export interface ToolDisplay {
  /** Takes the place of the tool's name, as `Read` does. */
  verb?: string;
  /** Unless they fail, `gathered` calls in a row share one line, and `hidden` ones get none. */
  listing?: 'gathered' | 'hidden';
}

export interface ToolResult {
  content: ContentBlock[];
  isError: boolean;
  views: View[];
  durationMs: number;
  /** The call has left a job or a subagent running, so whether that succeeds is not known yet. */
  isStillRunning?: boolean;
  printed?: PrintedOutput;
}

export type TurnEndReason = 'done' | 'interrupted' | 'max_turns' | 'max_budget' | 'error';

/** A change to a file that other programs run by themselves, or that a deny rule names. */
export interface WatchedFileChange {
  /** Absolute. */
  path: string;
  change: 'created' | 'changed' | 'deleted';
  /** The tool or plugin that was running. With none, the change came from a background process or from outside claw. */
  during: string | null;
}

/** Its counts include subagents and summaries. */
export interface TurnEnd extends Spending {
  type: 'turn_end';
  reason: TurnEndReason;
  /** The last reply's text. */
  text: string;
  /** The cause and the next step, unless the turn is done or interrupted. */
  error?: string;
  /** The error is that the model's server refused the key or the login. */
  isUnauthorized?: boolean;
  /** The error is that the model's server answered with this status. */
  httpStatus?: number;
  /** The error is that no answer matched the output schema. */
  isSchemaUnmet?: boolean;
  /** The error is that a hook ended the turn or refused its prompt. */
  isStoppedByHook?: boolean;
  stopReason?: StopReason;
  byModel: Record<string, Spending>;
  durationMs: number;
  apiDurationMs: number;
  denials: ToolCall[];
  watchedFileChanges: WatchedFileChange[];
  /** The absolute paths of the files that the turn left changed, as far as undo saw. */
  changedFiles?: string[];
  structuredOutput?: Json;
}

/** What the model's stream reports as it goes. */
export type StreamEvent =
  | { type: 'text_delta'; text: string }
  /** Its text is empty where the model's reasoning is hidden. */
  | { type: 'thinking_delta'; text: string }
  /** A call's input is long, and this many characters of it have come. */
  | { type: 'input_progress'; tool: string; chars: number }
  /** The reply so far is void, and will be asked for again after the delay. */
  | { type: 'retry'; attempt: number; maxAttempts: number; delayMs: number; reason: string; status?: number }
  /** The API's own event, sent only when `rawEvents` is on. */
  | { type: 'raw'; event: JsonObject }
  | { type: 'reply'; reply: Reply };

export interface Notice {
  type: 'notice';
  level: 'info' | 'warning' | 'error';
  text: string;
}

export type SessionEvent = (
  | StreamEvent
  | Notice
  | TurnEnd
  /**
   * A prompt entered the history: the turn's own, or one that steered it. `attached` describes each file that it
   * mentions, and `missing` has the mentions that look like paths and name nothing.
   */
  | { type: 'prompt'; id: string; text: string; attached?: string[]; missing?: { path: string; nearest?: string }[] }
  /** Between turns: background work has ended, and `wake()` would have the model go on. */
  | { type: 'wake_due' }
  /** The first event of a turn that nobody prompted. */
  | { type: 'wake' }
  /**
   * Every call starts once and ends once, even if it never ran. `summary` is its subject, such as the path.
   * `paths` are those that it names in a text, such as a patch, and not in fields of their own.
   */
  | { type: 'tool_start'; call: ToolCall; summary: string; paths?: string[]; display?: ToolDisplay }
  | { type: 'tool_progress'; callId: string; text: string }
  | { type: 'tool_end'; call: ToolCall; summary: string; result: ToolResult; display?: ToolDisplay }
  /** For the person, from a slash command or a tool. */
  | { type: 'output'; views: View[]; isError?: boolean }
  | { type: 'compaction_start' }
  | { type: 'compaction_end'; trigger?: 'manual' | 'auto'; tokensBefore: number; tokensAfter: number }
  | { type: 'todos'; todos: Todo[] }
  | { type: 'status'; status: Status }
  /** The session now holds another conversation, or an earlier point of this one. */
  | { type: 'conversation'; cause: 'clear' | 'resume' | 'fork' | 'rewind' }
  /** Text to put back in the input box, such as a prompt that was interrupted before it was logged. */
  | { type: 'draft'; text: string }
  | { type: 'exit' }
) & {
  /** Set on a subagent's events: the id of the call that started it. */
  parentCallId?: string;
};
