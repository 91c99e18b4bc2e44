import { execFile } from 'node:child_process';
import path from 'node:path';
import type { Exec } from '../sdk/index.ts';

/** `context.exec` for tests: the same results as claw's, from an ordinary child process. */
export function testExec(cwd: string): Exec {
  return (file, args, { input, timeoutMs, maxBytes = Infinity, signal, ...options } = {}) =>
    new Promise((resolve) => {
      const settings = {
        cwd: path.resolve(cwd, options.cwd ?? '.'),
        env: { ...process.env, ...options.env },
        timeout: timeoutMs,
        maxBuffer: maxBytes,
        signal,
      };
      const child = execFile(file, args, settings, (error, stdout, stderr) => {
        const code = error === null ? 0 : error.code;
        const exitCode = typeof code === 'number' ? code : null;
        const truncated = code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER';
        const failure = exitCode === null ? error?.message : undefined;
        resolve({ stdout, stderr, exitCode, timedOut: error?.killed === true, truncated, failure });
      });
      child.stdin?.on('error', () => {}).end(input);
    });
}
