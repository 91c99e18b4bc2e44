import type { Validation } from '../../lib/schema/validate.ts';
import type {
  Capability,
  CommandManifest,
  CommandOutput,
  Context,
  HookEvent,
  HookInputs,
  HookReply,
  Host,
  JsonObject,
  PermissionLevel,
  PluginsApi,
  PromptSection,
  ShellApi,
  Tool,
  ToolContext,
  ToolManifest,
  ToolOutput,
  ToolRole,
  View,
  Workspace,
} from '../../sdk/index.ts';
import type { Config } from '../config/contract.ts';
import type { Permissions } from '../permissions/contract.ts';
import type { Processes } from '../processes/index.ts';
import type { Sandbox } from '../sandbox/index.ts';
import type { WatchedFiles } from '../watched-files/index.ts';
import type { ExpectedTools } from './expected-tools.ts';
import type { HostLink } from './runner/assemble-host.ts';
import type { PluginDescription } from './runner/describe.ts';
import type { Invocation, InvocationContext, InvocationResult } from './runner/invoke.ts';

export interface PluginHostServices {
  workspace: Workspace;
  config: Config;
  permissions: Permissions;
  processes: Processes;
  sandbox: Sandbox;
  shell: ShellApi;
  /** These two are absent where no plugin is called. */
  watchedFiles?: WatchedFiles;
  isReadOnly?(): boolean;
}

/** What one run of a plugin's code may ask of the host. */
export interface Grant extends Pick<CallContext, 'signal' | 'untimed'> {
  uses: readonly Capability[];
  /** The most that its tool calls, subagents and programs get. */
  level: PermissionLevel;
  part: Invocation['kind'] | 'immediate';
  isThirdParty: boolean;
  callId?: string;
}

/** A plugin that has asked for a tool call or a subagent. */
export interface CallingPlugin extends Pick<Grant, 'uses' | 'level' | 'part' | 'untimed'> {
  plugin: string;
}

/** One agent's side of `context.host`. */
export interface PluginApi {
  readonly callers: readonly CallingPlugin[];
  /** With no grant, it has every member. */
  hostFor(plugin?: string, grant?: Grant): Host;
  linkFor(plugin: string, grant: Grant): Promise<HostLink>;
}

/** The plugin host adds the plugin's options to a context, and its view of the host. */
export type CallContext<C extends Context = Context> = Omit<C, 'options' | 'host'> & {
  api: PluginApi;
  /** Stops the clock of the call's time limit while it waits. */
  untimed<T>(this: void, waiting: Promise<T>): Promise<T>;
};

export type ContextFor = (plugin: string, signal: AbortSignal) => CallContext;

/** A tool wherever it runs: in the host, the pool or a plugin's process. An abort stops it in stages, and a throw or a crash is an error output. */
export interface RegisteredTool {
  manifest: ToolManifest;
  validate(input: JsonObject): Validation | Promise<Validation>;
  /** Starts the tool's process, which is no part of the tool's own time. It rejects with a message for the model. */
  prepare?(signal: AbortSignal): Promise<void>;
  run(input: JsonObject, context: CallContext<ToolContext>): Promise<ToolOutput>;
  runMany?(inputs: JsonObject[], context: CallContext<ToolContext>): Promise<ToolOutput[]>;
  preview?(input: JsonObject, context: CallContext<ToolContext>): Promise<View[]>;
}

export interface RegisteredCommand {
  manifest: CommandManifest;
  /** Splits and validates `line`, the text after the command's name. */
  run(line: string, context: CallContext): Promise<CommandOutput>;
}

export interface RegisteredHook<Event extends HookEvent> {
  plugin: string;
  run(input: HookInputs[Event], context: CallContext): Promise<HookReply | void>;
}

export interface PluginHost {
  api: PluginsApi;
  /** Loads the configured plugins' manifests, and runs each `start`. A plugin that fails is reported and left out. */
  start(host: Host, contextFor: ContextFor): Promise<void>;
  /** In a stable order. */
  tools(): RegisteredTool[];
  /** By name or alias. */
  findTool(name: string): RegisteredTool | undefined;
  toolWithRole(role: ToolRole): RegisteredTool | undefined;
  expectedTools: ExpectedTools;
  commands(): RegisteredCommand[];
  findCommand(name: string): RegisteredCommand | undefined;
  hooks<Event extends HookEvent>(event: Event): RegisteredHook<Event>[];
  sections(): Promise<PromptSection[]>;
  /** Returns whether the status line has changed. */
  setStatusItem(plugin: string, text: string | undefined): boolean;
  statusItems(): string[];
  /** A hint that tool calls are likely soon. */
  warm(): void;
  close(): Promise<void>;
}

/** A plugin's description, and the way to its code, wherever that runs. */
export interface LoadedPlugin {
  description: PluginDescription;
  /** `built-in`, `session`, or the source in the config. */
  source: string;
  validate(tool: string, input: JsonObject): Promise<Validation>;
  prepare?(tool: string, signal: AbortSignal): Promise<void>;
  run(invocation: Invocation, context: CallContext<InvocationContext>): Promise<InvocationResult>;
  /** Set for a third-party plugin. */
  isolation?: { revision: string; version?: string; memoryBytes(): number; crashesBetweenCalls(): number };
  /** The tools that are not offered everywhere, by name. */
  availability?: Map<string, Pick<Tool, 'unavailable'>>;
}
