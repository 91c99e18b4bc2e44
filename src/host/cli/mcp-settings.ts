import * as Flags from '@oclif/core/flags';
import { shortPath } from '../../lib/files/paths.ts';
import type { JsonObject, SettingsScope } from '../../sdk/index.ts';
import { loadConfig } from '../config/index.ts';
import { filesFor } from '../config/places.ts';
import { findWorkspace } from '../config/workspace.ts';
import { UsageError } from './usage-error.ts';

const SCOPES = ['local', 'project', 'user'] as const;

export const scopeFlag = Flags.option({
  char: 's',
  options: SCOPES,
  summary: 'local: you, in this project. project: everyone, in .mcp.json. user: you, everywhere.',
});

/** Resolves to the file that now holds the server. */
export async function addServer(name: string, entry: JsonObject, scope: SettingsScope): Promise<string> {
  if (!/^[a-z\d][\w.-]*$/i.test(name)) {
    throw new UsageError('The name comes first, and holds only letters, digits, ".", "_" and "-".');
  }
  const workspace = findWorkspace(process.cwd(), process.env);
  const key = ['mcpServers', name];
  const file = shortPath(filesFor(scope, key, workspace)[0]?.path ?? '', workspace);
  const config = await loadConfig({ workspace });
  await config.set(scope, key, (saved) => {
    if (saved === undefined) return entry;
    throw new Error(`${file} already has a server named "${name}". To replace it, first run: claw mcp remove ${name}`);
  });
  return file;
}

/** Resolves to the scope that held the server. With none named, only one may hold it. */
export async function removeServer(name: string, named: SettingsScope | undefined): Promise<SettingsScope> {
  const workspace = findWorkspace(process.cwd(), process.env);
  const key = ['mcpServers', name];
  const config = await loadConfig({ workspace });
  const source = config.explain().find((origin) => origin.key === key.join('.'))?.source;
  const holders = new Set<SettingsScope>();
  for (const scope of named === undefined ? SCOPES : [named]) {
    if (filesFor(scope, key, workspace).some((file) => file.path === source)) holders.add(scope);
    await config.set(scope, key, (saved) => {
      if (saved !== undefined) holders.add(scope);
      return saved;
    });
  }
  const [scope, ...others] = holders;
  if (others.length > 0)
    throw new Error(`"${name}" is in the scopes ${[...holders].join(' and ')}. Choose with --scope.`);
  if (scope === undefined) {
    const next =
      source === undefined ? 'Run "claw mcp list" to see them.' : `It comes from ${shortPath(source, workspace)}.`;
    throw new Error(`There is no MCP server named "${name}" in ${named ?? "claw's"} settings. ${next}`);
  }
  await config.set(scope, key, undefined);
  return scope;
}
