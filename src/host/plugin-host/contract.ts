import type { Validation } from '../../lib/schema/validate.ts';
import type {
  CommandManifest,
  CommandOutput,
  Context,
  HookEvent,
  HookInputs,
  HookReply,
  Host,
  JsonObject,
  Plugin,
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
import type { PluginDescription } from './runner/describe.ts';
import type { Invocation, InvocationContext, InvocationResult } from './runner/invoke.ts';

export interface PluginHostServices {
  workspace: Workspace;
  config: Config;
  permissions: Permissions;
  processes: Processes;
  sandbox: Sandbox;
  shell: ShellApi;
  /** Absent where no plugin is called. */
  watchedFiles?: WatchedFiles;
}

/** The plugin host adds the plugin's options to a context. */
export type CallContext<C extends Context = Context> = Omit<C, 'options'>;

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
  start(host: Host): Promise<void>;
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
  /** A hint that tool calls are likely soon. */
  warm(): void;
  close(): Promise<void>;
}

/** A plugin's description, and the way to its code, wherever that runs. */
export interface LoadedPlugin extends Pick<Plugin, 'start' | 'sections'> {
  description: PluginDescription;
  /** `built-in`, `session`, or the source in the config. */
  source: string;
  validate(tool: string, input: JsonObject): Promise<Validation>;
  prepare?(tool: string, signal: AbortSignal): Promise<void>;
  run(invocation: Invocation, context: Omit<InvocationContext, 'options'>): Promise<InvocationResult>;
  /** Set for a third-party plugin. */
  isolation?: { revision: string; version?: string; memoryBytes(): number };
  /** The tools that are not offered everywhere, by name. */
  availability?: Map<string, Pick<Tool, 'unavailable'>>;
}
