import type { Ask, Host, SettingsApi, Workspace } from '../../sdk/index.ts';
import type { Permissions } from '../permissions/contract.ts';
import type { GitRemote } from '../permissions/git-ssh.ts';

/** What a sandbox asks the person. */
export interface SandboxPrompts {
  /** Whether a confined command may reach a domain, or `localhost:<port>`, that its boundary does not list. */
  allowDomain(domain: string): Promise<boolean>;
  allowGitSsh(remote: GitRemote): Promise<boolean>;
  /** Whether confined commands may write in a folder. */
  allowFolder(folder: string): Promise<boolean>;
  ask: Ask;
  /** Whether anyone is there to answer. */
  canAsk(): boolean;
}

export interface SandboxOptions extends SandboxPrompts {
  workspace: Workspace;
  settings: Pick<SettingsApi, 'get'>;
  boundary: Permissions['boundary'];
  notify: Host['notify'];
}
