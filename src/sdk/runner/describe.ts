import * as z from 'zod';
import type { Command } from '../command.ts';
import { messageOf } from '../errors.ts';
import type { HookEvent } from '../hooks.ts';
import type { JsonObject } from '../json.ts';
import type { CommandManifest, ToolManifest } from '../manifest.ts';
import { API_VERSION, type Access, type Plugin } from '../plugin.ts';
import type { Schema } from '../schema.ts';
import type { Tool } from '../tool.ts';
import { access, commandDeclaration, hookEvent, pluginName, toolDeclaration } from './declarations.ts';
import { toJsonSchema } from './json-schema.ts';
import { describeIssue } from './validate.ts';

export interface ToolDescription {
  manifest: ToolManifest;
  /** The optional methods that the tool has. */
  methods: ('runMany' | 'preview' | 'unavailable')[];
}

/** A plugin as plain data. */
export interface PluginDescription {
  name: string;
  tools: ToolDescription[];
  commands: CommandManifest[];
  hooks: HookEvent[];
  hookAccess?: Access;
  optionsSchema?: JsonObject;
  /** A line for each part that was left out, with its name and the cause. */
  problems: string[];
}

const callable = z.custom((value) => typeof value === 'function', 'must be a function');
const schemaLike = z.custom<Schema>(
  (value) => typeof value === 'object' && value !== null,
  'must be a zod object or a JSON Schema',
);
const pluginShape = z.object(
  {
    name: pluginName,
    tools: z.array(z.unknown()).optional(),
    commands: z.array(z.unknown()).optional(),
    hooks: z.partialRecord(hookEvent, callable.optional()).optional(),
    hookAccess: access.optional(),
    optionsSchema: schemaLike.optional(),
  },
  'the default export must be a plugin, as in { name, tools }',
);
const toolShape = toolDeclaration.extend({ inputSchema: schemaLike, run: callable });
const commandShape = commandDeclaration.extend({ argsSchema: schemaLike.optional(), run: callable });

/** Throws if the plugin as a whole cannot load. A tool or command that cannot is left out, and named in `problems`. */
export function describePlugin(plugin: Plugin): PluginDescription {
  const apiVersion = plugin?.apiVersion ?? API_VERSION;
  if (apiVersion !== API_VERSION) {
    const update = apiVersion > API_VERSION ? 'claw' : 'the plugin';
    throw new Error(
      `it has apiVersion ${JSON.stringify(apiVersion)}, and this claw has ${API_VERSION}. Update ${update}.`,
    );
  }
  const { name, hookAccess, optionsSchema } = parse(pluginShape, plugin);
  const problems: string[] = [];
  const describeEach = <Part extends Tool | Command, T>(
    kind: string,
    parts: Part[],
    describe: (part: Part) => T,
  ): T[] =>
    parts.flatMap((part, index) => {
      try {
        return [describe(part)];
      } catch (error) {
        problems.push(
          `The ${kind} ${part?.name ?? `number ${index + 1}`} of ${name} did not load: ${messageOf(error)}`,
        );
        return [];
      }
    });
  return {
    name,
    tools: describeEach('tool', plugin.tools ?? [], (tool) => describeTool(name, tool)),
    commands: describeEach('command', plugin.commands ?? [], (command) => describeCommand(name, command)),
    hooks: hookEvent.options.filter((event) => plugin.hooks?.[event] !== undefined),
    hookAccess,
    optionsSchema: optionsSchema && schemaNamed('optionsSchema', optionsSchema),
    problems,
  };
}

function describeTool(plugin: string, tool: Tool): ToolDescription {
  const { run: _run, inputSchema, ...declaration } = parse(toolShape, tool);
  return {
    manifest: { ...declaration, plugin, inputSchema: schemaNamed('inputSchema', inputSchema) },
    methods: (['runMany', 'preview', 'unavailable'] as const).filter((method) => tool[method] !== undefined),
  };
}

function describeCommand(plugin: string, command: Command): CommandManifest {
  const { run: _run, argsSchema = { type: 'object', properties: {} }, ...declaration } = parse(commandShape, command);
  return { ...declaration, plugin, argsSchema: schemaNamed('argsSchema', argsSchema) };
}

function schemaNamed(field: string, schema: Schema): JsonObject {
  try {
    return toJsonSchema(schema);
  } catch (error) {
    throw new Error(`${field}: ${messageOf(error)}`, { cause: error });
  }
}

function parse<T>(shape: z.ZodType<T>, value: unknown): T {
  const result = shape.safeParse(value);
  if (!result.success) throw new Error(result.error.issues.map(describeIssue).join('; '));
  return result.data;
}
