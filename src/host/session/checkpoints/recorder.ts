// Puts what each call changes into its prompt's step. A failure here is reported, and never fails the call.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../../sdk/abort.ts';
import { messageOf, type JsonObject, type ToolManifest } from '../../../sdk/index.ts';
import { isInside, realPath, resolvePath, statOf } from '../../../sdk/paths.ts';
import type { CheckpointOptions } from './contract.ts';
import { pacer, type Breathe } from './pacing.ts';
import { snapshotOf, type Snapshot } from './snapshot.ts';
import type { StepHeader, StepWriter } from './step.ts';
import { Store } from './store.ts';
import { Watch } from './watch.ts';

class Closed extends Error {}

export class Recorder {
  readonly #options: CheckpointOptions;
  readonly #isBusy: () => boolean;
  readonly #store: Store;
  readonly #watch: Watch;
  #step: StepWriter | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  /** How many calls wait on the queue. */
  #waiting = 0;
  /** Why commands are not being watched during this prompt. */
  #blindness: string | undefined;
  #hasWarned = false;
  #isClosed = false;

  constructor(options: CheckpointOptions, isBusy: () => boolean) {
    this.#options = options;
    this.#isBusy = isBusy;
    this.#store = new Store(options.workspace);
    this.#watch = new Watch(options, this.#store);
  }

  catchUp(prompt: StepHeader): void {
    this.#stepFor(prompt);
    void this.#enqueue((breathe) => this.#watch.catchUp(breathe));
  }

  track<T>(
    prompt: StepHeader,
    tool: ToolManifest,
    input: JsonObject,
    run: () => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const files = (tool.access?.writes ?? [])
      .flatMap((field) => input[field] ?? [])
      .filter((written) => typeof written === 'string')
      .map((written) => realPath(resolvePath(written, this.#options.workspace)));
    // A job may run for hours, so what changes meanwhile is more likely the person's work.
    if (tool.access?.command !== undefined && input.run_in_background === true) {
      const { root } = this.#options.workspace;
      this.#attempt(() => this.#stepFor(prompt).miss(root, 'whatever a background job has changed'));
    }
    const withFiles = files.length > 0 ? () => this.#trackFiles(prompt, files, run) : run;
    // A plugin's process may write more than it names, and so may a tool that is given a folder.
    const isFileTool = files.length > 0 && !tool.isolated && !files.some((file) => statOf(file)?.isDirectory());
    return isFileTool ? withFiles() : this.trackCommand(prompt, withFiles, signal);
  }

  async trackCommand<T>(prompt: StepHeader, run: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const step = this.#stepFor(prompt);
    const starting = this.#waitFor(async (breathe) => {
      await this.#watch.prepareForCommand(breathe);
      return signal?.aborted ? undefined : this.#watch.commandStarts(step);
    });
    // The first copy of a large workspace takes seconds, and an interrupt must not wait for it.
    const period = await unlessAborted(starting, signal);
    try {
      return await run();
    } finally {
      if (period?.end === null) {
        period.end = Date.now();
        await this.#waitFor((breathe) => this.#watch.commandEnded(breathe));
      }
      const reason = this.#blindness;
      if (reason !== undefined && step === this.#step)
        this.#attempt(() => step.miss(this.#options.workspace.root, reason));
    }
  }

  async finish(): Promise<void> {
    const step = this.#step;
    if (!step) return;
    this.#step = undefined;
    const finished = this.#enqueue((breathe) => this.#watch.finish(breathe));
    // A prompt that ran no command does not wait for a baseline that it never needed.
    if (this.#watch.hasCommands) await this.#hurry(finished);
    this.#attempt(() => {
      const { isWritten } = step;
      step.close();
      if (isWritten) this.#store.prune();
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#queue;
    this.#attempt(() => this.#watch.close());
  }

  #stepFor(prompt: StepHeader): StepWriter {
    if (this.#step?.header === prompt) return this.#step;
    const { root, home } = this.#options.workspace;
    this.#blindness = isInside(home, root) ? 'what commands change is not captured in a home folder' : undefined;
    return (this.#step = this.#store.writer(prompt));
  }

  async #trackFiles<T>(prompt: StepHeader, files: string[], run: () => Promise<T>): Promise<T> {
    const step = this.#stepFor(prompt);
    if (this.#watch.hasPending) await this.#waitFor((breathe) => this.#watch.fileToolStarts(files, breathe));
    const start = Date.now();
    const before = new Map<string, Snapshot>();
    this.#attempt(() => {
      for (const file of files.flatMap(withMissingFolders)) before.set(file, snapshotOf(file));
      for (const [file, snapshot] of before) step.keep(file, snapshot);
    });
    try {
      return await run();
    } finally {
      this.#attempt(() => {
        for (const [file, snapshot] of before) step.record(file, snapshot, snapshotOf(file));
        // A cancelled call may return after its prompt has ended.
        if (step !== this.#step) step.close();
      });
      this.#watch.fileToolEnded(files, { start, end: Date.now() });
    }
  }

  #waitFor<T>(work: (breathe: Breathe) => Promise<T>): Promise<T | undefined> {
    return this.#hurry(this.#enqueue(work));
  }

  #hurry<T>(queued: Promise<T>): Promise<T> {
    this.#waiting++;
    return queued.finally(() => this.#waiting--);
  }

  /** Work that nobody waits for gives way to running tools, and to the request that follows them. */
  #enqueue<T>(work: (breathe: Breathe) => Promise<T>): Promise<T | undefined> {
    const pause = async (): Promise<void> => {
      while (this.#isBusy() && this.#waiting === 0 && !this.#isClosed) await sleep(10);
      if (this.#isClosed) throw new Closed();
    };
    const result = this.#queue
      .then(() => (this.#blindness === undefined && !this.#isClosed ? work(pacer(pause)) : undefined))
      .catch((error: unknown) => {
        if (error instanceof Closed) return undefined;
        this.#blindness = messageOf(error);
        this.#warn(error);
        this.#attempt(() => this.#watch.discard());
        return undefined;
      });
    this.#queue = result;
    return result;
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#warn(error);
    }
  }

  #warn(error: unknown): void {
    if (!this.#hasWarned)
      this.#options.notify('warning', `Undo may miss some changes, since a checkpoint failed: ${messageOf(error)}`);
    this.#hasWarned = true;
  }
}

function withMissingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return statOf(folder) ? [file] : [...withMissingFolders(folder), file];
}
