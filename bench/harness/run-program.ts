import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { descendantsOf, memoryMb } from './processes.ts';

const LIMIT_MS = 900_000;
const MEMORY_SAMPLE_MS = 50;

export interface Place {
  /** Holds the home folder and the project. */
  root: string;
  cwd: string;
  env: Record<string, string>;
}

export interface RunOptions {
  /** Makes `peakMb` the sum over all processes. That has to be sampled, which slows the run a little. */
  sumMemory?: boolean;
}

export interface Run {
  stdout: string;
  startedAt: number;
  /** From the start to the exit. */
  ms: number;
  /** By default, the memory of the largest single process. */
  peakMb: number;
}

/** Runs a program to its end, and throws if it fails. Node's own `spawn` adds the least to its time. */
export async function runProgram(command: string[], place: Place, options: RunOptions = {}): Promise<Run> {
  const report = path.join(place.root, 'peak-kb');
  const startedAt = performance.now();
  const child = spawn('time', ['--format=%M', `--output=${report}`, ...command], {
    cwd: place.cwd,
    env: place.env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = Promise.all([readText(child.stdout), readText(child.stderr)]);
  const pid = child.pid ?? Number.NaN;
  const stop = (): void => void process.kill(-pid, 'SIGKILL');
  const limit = setTimeout(stop, LIMIT_MS);
  process.on('exit', stop);
  const sums: number[] = [];
  const sampling = options.sumMemory ? setInterval(() => sums.push(memoryMb(descendantsOf(pid))), MEMORY_SAMPLE_MS) : 0;

  await once(child, 'exit').finally(() => {
    clearTimeout(limit);
    clearInterval(sampling);
    process.off('exit', stop);
  });
  const ms = performance.now() - startedAt;
  const [stdout, stderr] = await output;
  if (child.exitCode !== 0) {
    throw new Error(`${command.join(' ')} ended with ${child.exitCode ?? child.signalCode}: ${stderr.slice(-500)}`);
  }
  const peakMb = options.sumMemory ? Math.max(...sums) : Number(fs.readFileSync(report, 'utf8')) / 1024;
  return { stdout, startedAt, ms, peakMb };
}
