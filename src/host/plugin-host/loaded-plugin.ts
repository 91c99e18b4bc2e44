import type { Validation } from '../../lib/schema/validate.ts';
import type { JsonObject, Plugin, Tool } from '../../sdk/index.ts';
import type { PluginDescription } from './runner/describe.ts';
import type { Invocation, InvocationContext, InvocationResult } from './runner/invoke.ts';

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
