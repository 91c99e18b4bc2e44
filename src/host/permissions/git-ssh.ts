import type { ToolManifest } from '../../sdk/index.ts';
import type { JudgedCall } from './call.ts';

/** One use of one repository over SSH, by git in the sandbox. */
export interface GitRemote {
  action: 'fetch' | 'push';
  /** `host` or `user@host`. */
  destination: string;
  host: string;
  /** Absent when ssh's config chooses it. */
  port: number | undefined;
  path: string;
}

/** No tool has this name, but rules use it as one's. */
export const GIT_SSH = 'GitSSH';

/** A path holds no colon, so the port cannot be taken for a part of it. */
function locationOf({ destination, port, path }: GitRemote): string {
  return [destination, port ?? [], path].flat().join(':');
}

export function describeRemote(remote: GitRemote): string {
  return `${remote.action === 'push' ? 'push to' : 'fetch from'} ${locationOf(remote)}`;
}

export function gitSshSpecifier(remote: GitRemote): string {
  return `${remote.action} ${locationOf(remote)}`;
}

export function gitSshRule(remote: GitRemote): string {
  return `${GIT_SSH}(${gitSshSpecifier(remote)})`;
}

/** It declares its host as a plugin's tool would, so that rules which deny or ask about that domain cover it. */
export function gitSshCall(remote: GitRemote): JudgedCall {
  const tool: ToolManifest = {
    name: GIT_SSH,
    plugin: '',
    description: '',
    inputSchema: {},
    requiredPermission: 'read-only',
    domains: [`${remote.host}:${remote.port ?? 22}`],
  };
  return { tool, input: { remote: gitSshSpecifier(remote) }, paths: [], shellCwd: '/', gitRemote: remote };
}
