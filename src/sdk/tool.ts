import type { JsonObject } from '../lib/json.ts';
import type { Infer, Schema } from '../lib/schema/types.ts';
import type { Capability } from './capabilities.ts';
import type { Context } from './context.ts';
import type { PrintedOutput, ToolDisplay } from './events.ts';
import type { Host } from './host/index.ts';
import type { ContentBlock } from './messages.ts';
import type { PermissionLevel } from './permissions.ts';
import type { View } from './views.ts';

/** Another tool whose work a tool does. */
export interface ActsAs {
  name: string;
  aliases: string[];
  /** Only a call, or an item of its list, that sets this field counts as that tool's. */
  whenSet?: string;
}

/** Names the input fields that say what a call touches, so that the host checks them and the tool need not. */
export interface ToolAccess {
  /** Fields with a path, or a list of paths, to read. One that is left out means the working directory. */
  reads?: string[];
  /** Here and in `reads`, `edits[].path` names a field of each item in a list. Hooks see each item as a call. */
  writes?: string[];
  /** The field with a bash command line. */
  command?: string;
  /** The field that names a running job. `command` is then typed into that job, and an empty one changes nothing. */
  job?: string;
  url?: string;
  /** The tool runs its processes in the sandbox, so it needs its `requiredPermission` only where there is none. */
  sandboxed?: boolean;
  /** The boolean field with which a call asks to leave the sandbox. */
  escape?: string;
  /** A call that sets this field always asks. */
  asksWhenSet?: string;
  /** The tool writes through `host.secrets.maskFile`, so its input may hold masks. */
  restoresMasks?: boolean;
  /**
   * The field that names a type of subagent. The call runs beside others only if that type is read-only, it sets
   * `isolation` or `run_in_background`, or its `agent` is the id of a subagent that could.
   */
  agent?: string;
  /** Rules, flags and hooks that name these tools apply to this one too. Hooks are told the first that fits. */
  actsAs?: ActsAs[];
}

/** The jobs for which claw itself looks for a tool. */
export const TOOL_ROLES = [
  // Reads the `path` that a prompt mentions with `@`.
  'file-reader',
  // Runs the `command` that the person types after `!`.
  'shell',
  // Loads deferred tools. Without one on offer, no tool is deferred.
  'tool-search',
  // Searches the conversation's log. It is listed from the first compaction on.
  'conversation-log',
  // Asks the person, so the model hears of it only if one is there.
  'question',
  // Ends plan mode.
  'plan-approval',
  // Takes the answer that `--json-schema` asks for, so `--tools` cannot leave it out.
  'final-answer',
] as const;
export type ToolRole = (typeof TOOL_ROLES)[number];

export const TOOL_KINDS = ['search', 'fetch', 'execute', 'think', 'switch_mode'] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

export const EDIT_FORMATS = ['text', 'patch'] as const;
export type EditFormat = (typeof EDIT_FORMATS)[number];

/** All that is known of a tool without running its code. */
export interface ToolDeclaration {
  name: string;
  /** Other names for the tool in rules, hook matchers and flags. Hooks are told the first. */
  aliases?: string[];
  description: string;
  /**
   * A Lark grammar for a tool whose input is one string field, which a model may then write as free text. The schema may
   * parse that text into the fields that `access` names, and must then accept those too, since hooks rewrite them.
   * For code in claw's own process only.
   */
  grammar?: string;
  /** Where tools of both formats are on offer, a model is shown only those that suit it. For code in claw's own process only. */
  editFormat?: EditFormat;
  requiredPermission: PermissionLevel;
  /** Safe tools run side by side in a worker pool. The others run alone, in order. */
  concurrencySafe?: boolean;
  /** Two minutes by default. 0 means that the tool keeps its own time. */
  timeoutMs?: number;
  access?: ToolAccess;
  /** The domains that the tool may reach. */
  domains?: string[];
  /** The environment variables that the tool may read. */
  env?: string[];
  /** Left out of the prompt until the model finds it with ToolSearch. */
  deferred?: boolean;
  /** A failure cancels the rest of the reply's calls. */
  cancelsSiblings?: boolean;
  /** The tool only waits on the host, so it takes no worker. For code in claw's own process only. */
  inHost?: boolean;
  /** For code in claw's own process only. The first tool with a role has it. */
  role?: ToolRole;
  /** How an editor shows its calls, where that does not follow from `access`. */
  kind?: ToolKind;
  /** For code in claw's own process only, so that no plugin can hide or disguise its calls. */
  display?: ToolDisplay;
  /** It acts for the whole session, so subagents do not get it. */
  mainAgentOnly?: boolean;
  /** It serves claw's own model or user, so `claw mcp serve` leaves it out. */
  conversationOnly?: boolean;
  /** The tool gives what these `uses` guard. A plugin, or a subagent that it runs, may call it only with one of them. */
  callerNeeds?: Capability[];
  /** Longer text is cut to its head and tail, and kept on disk. 30,000 by default. */
  maxOutputChars?: number;
}

export interface ToolContext extends Context {
  callId: string;
  /** Whether the call is a subagent's or a plugin's, and so must leave the main agent's shell as it is. */
  isSubagent?: boolean;
  /** The level at which this call's processes must be confined. Full access means unconfined. */
  confinement: PermissionLevel;
  /** Absolute globs of the paths that no result may reveal. */
  hiddenPaths: string[];
  /** Whether the model takes a PDF as a block. If not, give it text. */
  modelReadsPdf: boolean;
  /** The fingerprint that a result in the history last reported for this real path. */
  lastSeen(path: string): Promise<string | undefined>;
  /**
   * The fingerprints reported for it since the last compaction, oldest first. `isInContext` is false for a call that
   * does not come from the model, since its caller may not have those results.
   */
  recentlySeen(path: string): Promise<{ fingerprints: string[]; isInContext: boolean }>;
  /** Checks another input for this tool, as after a redirect. With `mustAsk`, that is the reason to ask regardless. */
  authorize(input: JsonObject, mustAsk?: string): Promise<boolean>;
}

export interface ToolOutput {
  /** For the model. */
  content: string | ContentBlock[];
  /** For the screen. */
  details?: View | View[];
  isError?: boolean;
  /** The files that the model has now seen: each real path with a fingerprint, which only tools interpret. */
  seen?: Record<string, string>;
  /** For hooks: the masked text that each real path held before the call, or null if there was no file. Not for third-party tools. */
  previousTexts?: Record<string, string | null>;
  /** Ends "Cancelled, because" for the reply's remaining calls, which then do not run. Not for third-party plugins. */
  cancelsRest?: string;
  /** The call's command goes on as a job, so undo keeps looking for the changes that it names. */
  isStillRunning?: boolean;
  /** Not for third-party tools. */
  printed?: PrintedOutput;
}

export interface Tool<S extends Schema = Schema> extends ToolDeclaration {
  inputSchema: S;
  /** A throw becomes an error result with its message. */
  run(input: Infer<S>, context: ToolContext): string | ToolOutput | Promise<string | ToolOutput>;
  /** Takes the place of `run` when several calls are ready at once and can share work. One output for each input. */
  runMany?(inputs: Infer<S>[], context: ToolContext): Promise<(string | ToolOutput)[]>;
  /** What an approval shows. It must change nothing. */
  preview?(input: Infer<S>, context: ToolContext): Promise<View[]>;
  /** The reason why the tool cannot be offered here, if there is one. For code in claw's own process only. */
  unavailable?(host: Host): string | undefined;
}

export function defineTool<S extends Schema>(tool: Tool<S>): Tool<S> {
  return tool;
}
