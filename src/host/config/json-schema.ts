import * as z from 'zod';
import type { Settings } from '../../sdk/index.ts';
import { settingsSchema } from '../../sdk/settings/index.ts';

/** Apart from the schema itself, so that no start-up pays for them. */
const DESCRIPTIONS: Partial<Record<keyof Settings, string>> = {
  model: 'A Claude model, an alias such as opus, or provider/model.',
  fallbackModel: 'The model to use while the first is overloaded.',
  effort: 'How hard the model thinks.',
  cacheTtl: 'How long the prompt cache lasts. By default 1h in the terminal UI and 5m headless.',
  baseUrl: 'A gateway or local Messages server.',
  providers: 'Servers by name, for provider/model, and changes to the built-in ones.',
  contextWindow: "The model's window in tokens, where claw does not know it.",
  compactThreshold: 'The share of the window at which the history is summarised. By default, 150,000 tokens or 0.8.',
  oauth: 'The provider for claw login.',
  permissionMode: 'What runs without a question. By default workspace-write.',
  dontAsk: 'Refuse whatever would ask.',
  permissions:
    'Rules such as Bash(npm run *) or Read(.env), and further writable folders. The lists of all layers add up.',
  env: "Added to the session's environment.",
  plugins: 'Local files and folders, and installed packages.',
  hooks: "Commands to run at events, in Claude Code's format.",
  disableAllHooks: 'Run none of the hooks.',
  mcpServers: 'MCP servers by name. Strings may hold ${VAR} or ${VAR:-default}.',
  disabledMcpjsonServers: 'The servers in .mcp.json to leave out.',
  sandbox: 'The confinement of commands and plugins.',
};

/** The settings as a JSON Schema, for editors. */
export function settingsJsonSchema(): string {
  const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
  for (const [key, description] of Object.entries(DESCRIPTIONS))
    Object.assign(schema.properties?.[key] ?? {}, { description });
  return `${JSON.stringify({ title: 'claw settings', ...schema }, undefined, 2)}\n`;
}
