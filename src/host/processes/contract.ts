import type { Child, Exec, ExecResult, PermissionMode, ShellApi } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';

export interface ConfinedSpawn {
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
  /** Unconfined when absent. Domains beyond the boundary's are refused without a question. */
  boundary?: Boundary;
}

export interface Processes {
  exec: Exec;
  shell: ShellApi;
  readGit(args: readonly string[]): Promise<ExecResult>;
  /** Starts a process with a boundary of its own, as a plugin has. */
  spawnConfined(file: string, args: readonly string[], options: ConfinedSpawn): Promise<Child>;
  /** A hint that commands are likely soon. */
  warm(mode: PermissionMode): void;
  close(): Promise<void>;
}
