import type { Host, OutputCollector, PermissionLevel, RunningCommand, ShellApi } from '../../../sdk/index.ts';
import { within } from './limits.ts';
import { describeExit, report } from './report.ts';

const MAX_RUNNING_JOBS = 32;

interface Job {
  label: string;
  command: RunningCommand;
  /** What came since the last read. */
  unread: { output: OutputCollector };
  ending?: string;
  /** Whether it succeeded or was stopped, which needs no explanation. */
  endedWell?: boolean;
}

/** A session's background commands. */
class Jobs {
  readonly #host: Host;
  readonly #jobs = new Map<string, Job>();

  constructor(host: Host) {
    this.#host = host;
  }

  async start(line: string, label: string, confinement: PermissionLevel): Promise<string> {
    if ([...this.#jobs.values()].filter((job) => !job.ending).length >= MAX_RUNNING_JOBS) {
      throw new Error(`${MAX_RUNNING_JOBS} background jobs are running, which is the limit. Stop one with KillShell.`);
    }
    const unread = { output: this.#host.tools.collectOutput() };
    const onOutput = (chunk: Uint8Array): void => unread.output.write(chunk);
    const command = await this.#host.shell.start(line, { confinement, background: true, onOutput });
    const job: Job = { label, command, unread };
    void command.finished.then((exit) => {
      job.endedWell ??= exit.exitCode === 0;
      job.ending ??= describeExit(exit);
    });
    const id = String(this.#jobs.size + 1);
    this.#jobs.set(id, job);
    return id;
  }

  async read(id: string, waitMs: number, signal: AbortSignal): Promise<string> {
    const job = this.#find(id);
    if (waitMs > 0) await within(job.command.finished, waitMs, signal);
    return this.#takeReport(job);
  }

  async stop(id: string): Promise<string> {
    const job = this.#find(id);
    job.ending ??= 'Stopped.';
    job.endedWell ??= true;
    await job.command.stop();
    return this.#takeReport(job);
  }

  list(): string {
    const lines = [...this.#jobs].map(([id, job]) => `${id}: ${job.label.slice(0, 200)} [${job.ending ?? 'Running.'}]`);
    return lines.join('\n') || 'There are no background jobs. They end when claw does.';
  }

  #find(id: string): Job {
    const job = this.#jobs.get(id);
    if (!job) throw new Error(`There is no job ${id}.\n${this.list()}`);
    return job;
  }

  async #takeReport({ unread, ending, endedWell, command }: Job): Promise<string> {
    const text = unread.output.finish();
    unread.output = this.#host.tools.collectOutput();
    const hints = endedWell ? [] : await command.explainFailure(text);
    return report(text, [ending ?? 'Running.', ...command.takeNotes(), ...hints]);
  }
}

const jobsByShell = new WeakMap<ShellApi, Jobs>();

export function jobsOf(host: Host): Jobs {
  const jobs = jobsByShell.get(host.shell) ?? new Jobs(host);
  jobsByShell.set(host.shell, jobs);
  return jobs;
}
