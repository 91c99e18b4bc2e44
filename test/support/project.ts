import fs from 'node:fs';
import path from 'node:path';
import type { ConfigOptions } from '../../src/host/config/contract.ts';
import { loadConfig } from '../../src/host/config/index.ts';
import { findWorkspace } from '../../src/host/config/workspace.ts';
import { createPermissions } from '../../src/host/permissions/index.ts';
import type { SettingsInput, ToolManifest } from '../../src/sdk/index.ts';
import { scratchDir } from './stage.ts';

/** A scratch home and repository, for config and permissions without a session. */
export function openProject(files: Record<string, string | object> = {}, name = 'project') {
  const dir = scratchDir();
  const home = path.join(dir, 'home');
  const root = path.join(dir, name);
  const file = (other: string) =>
    other.startsWith('~/') ? path.join(home, other.slice(2)) : path.resolve(root, other);
  function write(other: string, content: string | object) {
    fs.mkdirSync(path.dirname(file(other)), { recursive: true });
    fs.writeFileSync(file(other), typeof content === 'string' ? content : JSON.stringify(content));
  }
  fs.mkdirSync(home);
  write('.git/HEAD', 'ref: refs/heads/main\n');
  for (const [other, content] of Object.entries(files)) write(other, content);

  const workspace = (cwd = '.', env = {}) => findWorkspace(file(cwd), { HOME: home, ...env });
  const load = (options: Partial<ConfigOptions> = {}) => loadConfig({ workspace: workspace(), ...options });
  return {
    dir,
    home,
    root,
    file,
    write,
    workspace,
    load,
    read: (other: string) => fs.readFileSync(file(other), 'utf8'),
    exists: (other: string) => fs.existsSync(file(other)),
    async permissions(overrides: SettingsInput = {}, { sandbox = true, cwd = '.' } = {}) {
      const config = await load({ overrides, workspace: workspace(cwd) });
      return createPermissions({ workspace: workspace(cwd), config, isSandboxed: async () => sandbox });
    },
  };
}

function manifest(
  name: string,
  requiredPermission: ToolManifest['requiredPermission'],
  rest: Partial<ToolManifest> = {},
) {
  return { name, requiredPermission, description: '', plugin: 'test', inputSchema: {}, ...rest };
}

/** One tool of each kind that permissions tell apart. */
export const TOOLS = {
  read: manifest('read_file', 'read-only', { aliases: ['Read'], access: { reads: ['path'] } }),
  grep: manifest('grep_search', 'read-only', { aliases: ['Grep'], access: { reads: ['path'] } }),
  write: manifest('write_file', 'workspace-write', { aliases: ['Write'], access: { writes: ['path'] } }),
  bash: manifest('bash', 'danger-full-access', {
    aliases: ['Bash'],
    access: { command: 'command', sandboxed: true, escape: 'dangerouslyDisableSandbox' },
  }),
  powerShell: manifest('PowerShell', 'danger-full-access', { access: { sandboxed: true } }),
  fetch: manifest('WebFetch', 'read-only', { access: { url: 'url' } }),
  config: manifest('Config', 'read-only', { access: { asksWhenSet: 'value' } }),
  agent: manifest('Agent', 'read-only', { aliases: ['Task'] }),
  mcp: manifest('mcp__jira__create', 'danger-full-access'),
  plugin: manifest('count_lines', 'read-only', { isolated: true, domains: ['api.example.com'] }),
};
