export interface ExecOptions {
  cwd?: string;
  /** Added to the environment, which never holds claw's credentials. */
  env?: Record<string, string>;
  /** Written to stdin, which is otherwise closed. */
  input?: string;
  timeoutMs?: number;
  /** For each of stdout and stderr. Past it the process is stopped and `truncated` is set. */
  maxBytes?: number;
  /** Makes stdout and stderr pipes, which a script can open as /dev/stdout. Otherwise they are sockets. */
  pipes?: boolean;
  signal?: AbortSignal;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  /** Null when the process was killed or could not start. */
  exitCode: number | null;
  timedOut: boolean;
  truncated: boolean;
  /** Why there is no exit code. */
  failure?: string;
}

/** Runs a program without a shell. It does not throw, and nothing it starts outlives a timeout, a cancel or claw. */
export type Exec = (file: string, args: readonly string[], options?: ExecOptions) => Promise<ExecResult>;
