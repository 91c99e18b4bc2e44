import type {
  Ask,
  Child,
  Exec,
  ExecResult,
  Host,
  PermissionMode,
  SettingsApi,
  ShellApi,
  Workspace,
} from '../../sdk/index.ts';
import type { Boundary, Permissions } from '../permissions/contract.ts';
import type { GitRemote } from '../permissions/git-ssh.ts';

export interface ProcessesOptions {
  workspace: Workspace;
  settings: Pick<SettingsApi, 'get'>;
  boundary: Permissions['boundary'];
  /** Whether a confined command may reach a domain, or `localhost:<port>`, that its boundary does not list. */
  allowDomain(domain: string): Promise<boolean>;
  allowGitSsh(remote: GitRemote): Promise<boolean>;
  /** Asks the person whether confined commands may write in a folder. */
  allowFolder(folder: string): Promise<boolean>;
  ask: Ask;
  /** Whether anyone is there to answer. */
  canAsk(): boolean;
  notify: Host['notify'];
}

export interface ConfinedSpawn {
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
  /** Unconfined when absent. Domains beyond the boundary's are refused without a question. */
  boundary?: Boundary;
  /** Folders that stay readable although they lie in a hidden one. */
  readable?: string[];
}

export interface Processes {
  exec: Exec;
  shell: ShellApi;
  readGit(args: readonly string[]): Promise<ExecResult>;
  /** Starts a process with a boundary of its own, as a plugin has. It rejects if that cannot be enforced. */
  spawnConfined(file: string, args: readonly string[], options: ConfinedSpawn): Promise<Child>;
  /** A hint that commands are likely soon. */
  warm(mode: PermissionMode): void;
  /** Brings up, once, what an earlier session took out of git's folder and had no answer to. */
  offerRemovals(): Promise<void>;
  close(): Promise<void>;
}
