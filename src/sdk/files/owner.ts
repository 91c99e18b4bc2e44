import { codeOf } from '../errors.ts';

/** Names this process in a file name. The start time tells apart the runs in a container, which all get one id. */
export const OWNER = `${process.pid}.${Math.round(performance.timeOrigin)}`;

/** Whether the process that `name` starts with has ended, so that what it left may be taken over. */
export function isAbandoned(name: string): boolean {
  const pid = Number.parseInt(name, 10);
  if (!(pid > 0)) return false;
  if (pid === process.pid) return !name.startsWith(OWNER);
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
