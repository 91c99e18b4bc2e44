import * as z from 'zod';

/** People write a port or a switch without quotes, and mean its text. */
const text = z.union([z.string(), z.number().transform(String), z.boolean().transform(String)]);
const milliseconds = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int().min(1).max(86_400_000),
);

/** Other agents' files spell `http` as `streamable-http`, in several ways. */
const transport = z.preprocess(
  (name) =>
    typeof name === 'string'
      ? name
          .trim()
          .toLowerCase()
          .replace(/^streamable[-_]?/, '')
      : name,
  z.enum(['stdio', 'http', 'sse']),
);

/** One entry of `mcpServers`, as in Claude Code's `.mcp.json`. Any string may still hold a `${VAR}`. */
export const mcpServerSettings = z
  .object({
    /** `stdio` for an entry with a command, and `http` for one with a URL, by default. */
    type: transport.optional(),
    command: z.string().min(1).optional(),
    args: z.array(text).optional(),
    env: z.record(z.string(), text).optional(),
    cwd: z.string().optional(),
    url: z.string().min(1).optional(),
    headers: z.record(z.string(), text).optional(),
    /** For an authorization server that does not register clients by itself. */
    oauth: z
      .object({
        clientId: z.string().optional(),
        clientSecret: z.string().optional(),
        callbackPort: z.int().min(1).max(65_535).optional(),
        scopes: z.string().optional(),
      })
      .optional(),
    /** How long a call may go without an answer or a report of progress. */
    timeout: milliseconds.optional(),
    startupTimeout: milliseconds.optional(),
    disabled: z.boolean().optional(),
  })
  .superRefine(({ type, command, url }, context) => {
    const complain = (message: string): void => context.addIssue({ code: 'custom', message });
    if (command !== undefined && url !== undefined) complain('an MCP server takes "command" or "url", not both');
    else if (command === undefined && url === undefined) complain('an MCP server needs a "command" or a "url"');
    else if (type !== undefined && (type === 'stdio') !== (command !== undefined)) {
      complain(`an MCP server of type "${type}" needs a "${type === 'stdio' ? 'command' : 'url'}"`);
    }
  });

export type McpServerSettings = z.output<typeof mcpServerSettings>;
