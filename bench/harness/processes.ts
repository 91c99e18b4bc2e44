// What a process and its descendants use, as /proc tells it.
import fs from 'node:fs';
import { sum } from './numbers.ts';

/** Empty if the process or thread has just ended. */
function read(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

function ofEachThread(pid: number, name: string): string[] {
  return fs.globSync(`/proc/${pid}/task/*/${name}`).map(read);
}

export function descendantsOf(pid: number): number[] {
  const children = ofEachThread(pid, 'children').flatMap((list) => list.split(' ').filter(Boolean).map(Number));
  return children.flatMap(treeOf);
}

export function treeOf(pid: number): number[] {
  return [pid, ...descendantsOf(pid)];
}

export function commandLineOf(pid: number): string {
  return read(`/proc/${pid}/cmdline`);
}

export function cpuMs(pids: number[]): number {
  return sum(pids.flatMap((pid) => ofEachThread(pid, 'schedstat')).map((text) => Number.parseInt(text) || 0)) / 1e6;
}

/** A page that the processes share is counted once. */
export function memoryMb(pids: number[]): number {
  return sum(pids.map((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0))) / 1024;
}
