import type { JsonObject } from '../lib/json.ts';
import type { CommandDeclaration } from './command.ts';
import type { ToolDeclaration } from './tool.ts';

/** A tool as plain data. */
export interface ToolManifest extends ToolDeclaration {
  plugin: string;
  inputSchema: JsonObject;
  /** True for a third-party tool, which runs in a process of its own. */
  isolated?: boolean;
  /** Why the tool is not offered here. */
  unavailable?: string;
}

/** A slash command as plain data. */
export interface CommandManifest extends CommandDeclaration {
  plugin: string;
  argsSchema: JsonObject;
}
