import path from 'node:path';
import { lazy, type Lazy } from '../../lib/async/lazy.ts';
import { messageOf } from '../../lib/errors.ts';
import type { Exec, Workspace } from '../../sdk/index.ts';
import { withoutCredentials } from './environment.ts';
import { notStarted, runToEnd } from './run-to-end.ts';
import type { Supervisor } from './supervisor.ts';

/** Loads execa on first use. */
export function lazySupervisor(): Lazy<Promise<Supervisor>> {
  return lazy(async () => new (await import('./supervisor.ts')).Supervisor());
}

const threadSupervisor = lazySupervisor();

/** Without a supervisor of the caller's, the processes end with the thread that started them. */
export function createExec(
  { cwd, env }: Pick<Workspace, 'cwd' | 'env'>,
  supervisor: () => Promise<Supervisor> = threadSupervisor,
): Exec {
  return async (file, args, options = {}) => {
    if (options.signal?.aborted) return notStarted('Cancelled.');
    try {
      const launch = {
        file,
        args,
        cwd: path.resolve(cwd, options.cwd ?? '.'),
        env: { ...withoutCredentials(env), ...options.env },
      };
      const starter = await supervisor();
      const child = options.pipes
        ? await (await import('./start-with-pipes.ts')).startWithPipes(starter, launch)
        : await starter.start(launch);
      return await runToEnd(child, options);
    } catch (error) {
      return notStarted(messageOf(error));
    }
  };
}
