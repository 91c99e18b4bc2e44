import fs from 'node:fs';
import { codeOf } from '../errors.ts';

/** Names this process in a file name. The start time tells apart the runs in a container, which all get one id. */
export const OWNER = `${process.pid}.${Math.round(performance.timeOrigin)}`;

/** Whether the process that `name` starts with has ended, so that what it left may be taken over. */
export function isAbandoned(name: string): boolean {
  const pid = Number.parseInt(name, 10);
  if (!(pid > 0)) return false;
  if (pid === process.pid) return !name.startsWith(OWNER);
  return !isRunning(pid);
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
  return !isZombie(pid);
}

/** An ended process keeps its id until it is collected, and in a container with no init it never is. */
function isZombie(pid: number): boolean {
  try {
    return /^State:\tZ/m.test(fs.readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
