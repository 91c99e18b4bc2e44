import path from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../lib/errors.ts';
import { resolvePath } from '../../lib/files/paths.ts';
import { readStateFile } from '../../lib/files/state-file.ts';
import { findWorkspace } from '../config/workspace.ts';
import { addServer } from './mcp-settings.ts';

const withServers = z.object({ mcpServers: z.record(z.string(), z.record(z.string(), z.json())).optional() });
const claudeState = withServers.extend({ projects: z.record(z.string(), withServers).optional() });

/** Copies the servers that `claude mcp add` saved for the user and for this project. Yields a line about each. */
export async function* importServers(): AsyncGenerator<string, void> {
  const workspace = findWorkspace(process.cwd(), process.env);
  const file = path.join(resolvePath(workspace.env.CLAUDE_CONFIG_DIR || '~', workspace), '.claude.json');
  const state = readStateFile(file, claudeState);
  if (state === undefined) throw new Error(`${file} is missing, or is not in the form that Claude Code saves.`);
  const inScope = (scope: 'user' | 'local', { mcpServers = {} }: z.output<typeof withServers> = {}) =>
    Object.entries(mcpServers).map(([name, entry]) => ({ name, entry, scope }));
  const servers = [...inScope('user', state), ...inScope('local', state.projects?.[workspace.root])];
  if (servers.length === 0) yield `${file} has no MCP servers for you or for this project.`;
  for (const { name, entry, scope } of servers) {
    yield await addServer(name, entry, scope).then(
      (saved) => `Added ${name} to ${saved}.`,
      (error: unknown) => `Left out ${name}: ${messageOf(error)}`,
    );
  }
}
