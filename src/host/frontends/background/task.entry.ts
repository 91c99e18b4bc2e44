// The process of a background task. Its stdout and stderr are the task's log.
import { messageOf } from '../../../lib/errors.ts';
import { stopSignal } from '../exit.ts';
import type { TaskRequest, StartReport } from './launch.ts';
import { TaskRun } from './task-run.ts';

function report(message: StartReport): Promise<unknown> {
  // The terminal that started the task may be gone already, which changes nothing.
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
}

async function main(request: TaskRequest): Promise<void> {
  let run: TaskRun;
  try {
    run = await TaskRun.start(request);
  } catch (error) {
    await report({ error: messageOf(error) });
    process.exit(1);
  }
  stopSignal().addEventListener('abort', () => void run.stop());
  await report({ notices: run.notices });
  await run.ended;
  // Clients learn that the task is over when their connections close, which this does.
  process.exit();
}

process.once('message', (request: TaskRequest) => void main(request));
