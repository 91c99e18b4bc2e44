import { spawn } from 'node:child_process';
import fs from 'node:fs';
import * as z from 'zod';
import { entryPath } from '../../../lib/installation.ts';
import type { Prompt, SessionOptions } from '../../session/contract.ts';
import type { Task, TaskStore } from './tasks.ts';

const TITLE_CHARS = 200;

/** What a task's process is sent. With no prompt it waits for a terminal to attach. */
export interface TaskRequest {
  stateDir: string;
  task: Task;
  options: SessionOptions;
  prompt?: Prompt;
}

const startReport = z.union([z.object({ notices: z.array(z.string()) }), z.object({ error: z.string() })]);
export type StartReport = z.output<typeof startReport>;

/** Starts a task that outlives this terminal. Resolves once it is at work, with what it had to say as it opened. */
export async function startTask(
  store: TaskStore,
  prompt: Prompt,
  options: SessionOptions,
): Promise<{ task: Task; notices: string[] }> {
  await store.prune();
  const cwd = options.cwd ?? process.cwd();
  // These hold for one run, and the environment is never written down.
  const lasting = { ...options, trust: undefined, resume: undefined, fork: undefined, env: undefined };
  const task = store.create(prompt.text.slice(0, TITLE_CHARS).toWellFormed(), cwd, lasting);
  try {
    return { task, notices: await launch(store, { task, options, prompt }) };
  } catch (error) {
    store.remove(task.id);
    throw error;
  }
}

/** Brings back a task that has ended, with its conversation, for a terminal to attach to. */
export async function reviveTask(store: TaskStore, task: Task): Promise<string[]> {
  if (!fs.existsSync(task.cwd)) throw new Error(`The task's folder is gone: ${task.cwd}`);
  return launch(store, { task, options: { ...task.options, resume: task.sessionId, interactive: true } });
}

async function launch(store: TaskStore, request: Omit<TaskRequest, 'stateDir'>): Promise<string[]> {
  const logFile = store.logOf(request.task.id);
  const log = fs.openSync(logFile, 'a', 0o600);
  // Not execa, whose loading would be a good part of the time that `claw --bg` takes.
  const child = spawn(process.execPath, [entryPath('task')], {
    cwd: request.task.cwd,
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  fs.closeSync(log);
  const message = await new Promise<unknown>((resolve, reject) => {
    child.once('message', resolve).once('error', reject);
    child.once('close', () => {
      resolve({ error: `The task ended as it started. ${fs.readFileSync(logFile, 'utf8').slice(-2000)}` });
    });
    child.send({ ...request, stateDir: store.stateDir } satisfies TaskRequest);
  });
  child.removeAllListeners('close').unref();
  if (child.connected) child.disconnect();
  const report = startReport.parse(message);
  if ('error' in report) throw new Error(report.error);
  return report.notices;
}
