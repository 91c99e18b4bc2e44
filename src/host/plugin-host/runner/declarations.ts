import * as z from 'zod';
import { lazy } from '../../../lib/async/lazy.ts';
import {
  CAPABILITIES,
  EDIT_FORMATS,
  PERMISSION_LEVELS,
  TOOL_KINDS,
  TOOL_ROLES,
  type Capability,
  type Command,
  type CommandDeclaration,
  type HookEvent,
  type ToolDeclaration,
} from '../../../sdk/index.ts';

/** A longer delay overflows a timer. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

const COMMAND_NAME = /^[^\s/\p{Cc}]{1,200}$/u;

export const HOOK_EVENTS: HookEvent[] = [
  'PreToolUse',
  'PostToolUse',
  'UserPromptSubmit',
  'SessionStart',
  'SessionEnd',
  'Stop',
  'SubagentStop',
  'PreCompact',
  'Notification',
];

/** The rules for what a tool or command may declare. */
export const declarations = lazy(() => {
  const fields = z.array(z.string());
  const level = z.enum(PERMISSION_LEVELS, `must be one of ${PERMISSION_LEVELS.join(', ')}`);
  const toolName = z.string().regex(/^[\w-]{1,128}$/, 'must be 1 to 128 letters, digits, _ or -');
  const commandName = z.string().regex(COMMAND_NAME, 'must be one word, without the slash');
  const domain = z
    .string()
    .regex(
      /^((\*\.)?[a-z\d-]+(\.[a-z\d-]+)+|localhost)$/i,
      'must be a host name, as in api.example.com or *.example.com',
    );
  const variable = z.string().regex(/^[a-z_]\w*$/i, 'must be the name of an environment variable');

  const access = z.object({
    requiredPermission: level,
    domains: z.array(domain).optional(),
    env: z.array(variable).optional(),
  });

  const tool = z.object({
    name: toolName,
    aliases: z.array(toolName).optional(),
    description: z.string(),
    grammar: z.string().min(1).optional(),
    editFormat: z.enum(EDIT_FORMATS).optional(),
    ...access.shape,
    concurrencySafe: z.boolean().optional(),
    timeoutMs: z.int().min(0).max(MAX_TIMEOUT_MS).optional(),
    access: z
      .looseObject({
        reads: fields,
        writes: fields,
        command: z.string(),
        job: z.string(),
        url: z.string(),
        sandboxed: z.boolean(),
        escape: z.string(),
        asksWhenSet: z.string(),
        restoresMasks: z.boolean(),
        agent: z.string(),
        actsAs: z.array(z.object({ name: toolName, aliases: z.array(toolName), whenSet: z.string().optional() })),
      })
      .partial()
      .optional(),
    deferred: z.boolean().optional(),
    cancelsSiblings: z.boolean().optional(),
    inHost: z.boolean().optional(),
    role: z.enum(TOOL_ROLES).optional(),
    kind: z.enum(TOOL_KINDS).optional(),
    display: z
      .object({ verb: z.string(), listing: z.enum(['gathered', 'hidden']) })
      .partial()
      .optional(),
    mainAgentOnly: z.boolean().optional(),
    conversationOnly: z.boolean().optional(),
    callerNeeds: z
      .array(z.enum(Object.keys(CAPABILITIES) as Capability[]))
      .min(1)
      .optional(),
    maxOutputChars: z.int().positive().optional(),
  } satisfies Record<keyof ToolDeclaration, z.ZodType>);

  const command = z.object({
    name: commandName,
    aliases: z.array(commandName).optional(),
    argumentHint: z.string().optional(),
    overridable: z.boolean().optional(),
    immediate: z.boolean().optional(),
    description: z.string(),
    ...access.shape,
  } satisfies Record<keyof CommandDeclaration, z.ZodType>);

  return { access, tool, command };
});

/** The declaration of a valid command that has only texts. Markdown files give hundreds at each start, which loads no zod. */
export function plainDeclaration(command: Command): CommandDeclaration | undefined {
  const { name, description, argumentHint, requiredPermission } = command;
  const { aliases, overridable, immediate, domains, env } = command;
  const isPlain =
    [aliases, overridable, immediate, domains, env].every((value) => value === undefined) &&
    [name, description, argumentHint ?? ''].every((value) => typeof value === 'string') &&
    COMMAND_NAME.test(name) &&
    PERMISSION_LEVELS.includes(requiredPermission);
  return isPlain ? { name, description, argumentHint, requiredPermission } : undefined;
}
