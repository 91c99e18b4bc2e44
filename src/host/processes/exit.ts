import type { ChildProcess } from 'node:child_process';
import type { Exit } from '../../sdk/index.ts';

export function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ exitCode: null, failure: error.message }));
    child.on('exit', (exitCode, signal) =>
      resolve(signal ? { exitCode, failure: `Killed by ${signal}.` } : { exitCode }),
    );
  });
}
