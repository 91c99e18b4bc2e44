import { setTimeout as sleep } from 'node:timers/promises';
import { requestStop } from '../remote/remote-chat.ts';
import { connect } from './socket.ts';
import type { Task, TaskStore } from './tasks.ts';

const STOP_WAIT_MS = 10_000;

/** Resolves to whether there was a process to stop. */
export async function stopTask(store: TaskStore, task: Task): Promise<boolean> {
  const socket = await connect(store.socketOf(task.id));
  if (socket === undefined) return false;
  const hungUp = requestStop(socket);
  const isStuck = await Promise.race([hungUp.then(() => false), sleep(STOP_WAIT_MS, true, { ref: false })]);
  const latest = isStuck ? await store.get(task.id) : undefined;
  if (latest?.pid !== undefined) {
    // The connection is still open, so the process that wrote this id is still there.
    process.kill(latest.pid, 'SIGKILL');
    await hungUp;
    store.save({ ...latest, state: 'stopped', detail: undefined });
  }
  socket.destroy();
  return true;
}
