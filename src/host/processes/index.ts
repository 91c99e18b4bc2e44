import type { Child, Exec, Workspace } from '../../sdk/index.ts';
import { createExec, lazySupervisor } from './exec.ts';
import type { Launch, Supervisor } from './supervisor.ts';

/** A session's child processes. Nothing is loaded until the first one starts. */
export interface Processes {
  supervisor(): Promise<Supervisor>;
  exec: Exec;
  /** Starts a long-lived process outside the sandbox. */
  spawn(launch: Launch): Promise<Child>;
  close(): Promise<void>;
}

export function createProcesses(workspace: Workspace): Processes {
  const supervisor = lazySupervisor();
  return {
    supervisor,
    exec: createExec(workspace, supervisor),
    spawn: async (launch) => (await supervisor()).startBuffered(launch),
    close: async () => (await supervisor.ifMade())?.close(),
  };
}
