import type { Readable, Writable } from 'node:stream';
import type { PermissionLevel } from '../permissions.ts';

export type SandboxStatus = { available: true; kind: string } | { available: false; reason: string; fix: string };

export interface SpawnOptions {
  cwd?: string;
  /** Added to the environment, which never holds claw's credentials. */
  env?: Record<string, string>;
  /** Unconfined by default. */
  confinement?: PermissionLevel;
}

/** A long-lived process. It and all that it starts end with claw, even if claw is killed. */
export interface Child {
  pid: number | undefined;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Never rejects. `failure` says why there is no exit code. */
  exited: Promise<{ exitCode: number | null; failure?: string }>;
  /** Stops the whole tree. */
  stop(): Promise<void>;
}

export interface ShellApi {
  sandbox(): Promise<SandboxStatus>;
  spawn(file: string, args: readonly string[], options?: SpawnOptions): Promise<Child>;
}
