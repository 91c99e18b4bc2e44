// The one worker entry, for the host's pool and for the pool in each plugin's process.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { workerData } from 'node:worker_threads';
import { messageOf } from '../../sdk/errors.ts';
import type { Plugin } from '../../sdk/index.ts';
import { runJob, type JobResult } from '../../sdk/runner/job.ts';
import { PACKAGE_ROOT } from '../installation.ts';
import { loadBuiltIn } from './built-in-modules.ts';
import { remoteContext, remoteExec } from './call-link.ts';
import {
  connectPort,
  type CallerSide,
  type PluginModule,
  type Task,
  type WorkerSetup,
  type WorkerSide,
} from './task.ts';

export type Outcome = { result: JobResult } | { thrown: string };

const codeCache = createRequire(import.meta.url)(path.join(PACKAGE_ROOT, 'bin/code-cache.js')) as { save(): void };

// A worker's output would otherwise reach its process's stdout, and queue without limit on the way.
process.stdout.write = process.stderr.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
  try {
    if ((workerData as WorkerSetup).keepOutput) fs.writeSync(process.stderr.fd ?? 2, Buffer.from(chunk));
  } catch {
    // The log is full or gone.
  }
  const done = rest.at(-1);
  if (typeof done === 'function') queueMicrotask(done as () => void);
  return true;
};

/** A throw comes back as data. That way, a rejected task always means that its thread died. */
export default async function runTask({ module, job, facts, port }: Task): Promise<Outcome> {
  const cancel = new AbortController();
  const caller = connectPort<CallerSide, WorkerSide>(port, { abort: () => cancel.abort(), ping() {} });
  try {
    const context = remoteContext(facts, caller, { exec: remoteExec(caller), signal: cancel.signal });
    return { result: await runJob(await load(module), job, context) };
  } catch (error) {
    return { thrown: messageOf(error) };
  } finally {
    setImmediate(codeCache.save);
  }
}

async function load(module: PluginModule): Promise<Plugin> {
  if ('builtIn' in module) return loadBuiltIn(module.builtIn);
  return ((await import(module.file)) as { default: Plugin }).default;
}
