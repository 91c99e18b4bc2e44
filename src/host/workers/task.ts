import type { MessagePort } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import type { Job } from '../../sdk/runner/job.ts';
import type { CallFacts, ExecServices, SessionServices } from './call-link.ts';

/** A key of the table of built-in modules, or the absolute path of a third-party plugin. */
export type PluginModule = { builtIn: string } | { file: string };

/** What a worker is given. */
export interface Task {
  module: PluginModule;
  job: Job;
  facts: CallFacts;
  /** The call's own line to the thread that started it. */
  port: MessagePort;
}

export interface WorkerSetup {
  /** Whether what a tool prints goes to this process's stderr. Otherwise it is dropped. */
  keepOutput: boolean;
}

export type CallerSide = SessionServices & ExecServices;

export interface WorkerSide {
  abort(): void;
  ping(): void;
}

export function connectPort<Remote extends object, Local extends object>(
  port: MessagePort,
  local: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(local, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    eventNames: ['progress', 'stopExec', 'abort'] as (keyof Remote)[],
    timeout: -1,
  });
}
