import path from 'node:path';
import { messageOf } from '../../sdk/errors.ts';
import type { Exec, Workspace } from '../../sdk/index.ts';
import { withoutCredentials } from './environment.ts';
import { notStarted, runToEnd } from './run-to-end.ts';
import type { Supervisor } from './supervisor.ts';

/** Loads execa on first use. */
export function lazySupervisor(): () => Promise<Supervisor> {
  let supervisor: Promise<Supervisor> | undefined;
  return () => (supervisor ??= import('./supervisor.ts').then((module) => new module.Supervisor()));
}

const threadSupervisor = lazySupervisor();

/** Without a supervisor of the caller's, the processes end with the thread that started them. */
export function createExec({ cwd, env }: Pick<Workspace, 'cwd' | 'env'>, supervisor = threadSupervisor): Exec {
  return async (file, args, options = {}) => {
    if (options.signal?.aborted) return notStarted('Cancelled.');
    try {
      const launch = {
        file,
        args,
        cwd: path.resolve(cwd, options.cwd ?? '.'),
        env: { ...withoutCredentials(env), ...options.env },
      };
      return await runToEnd(await (await supervisor()).start(launch), options);
    } catch (error) {
      return notStarted(messageOf(error));
    }
  };
}
