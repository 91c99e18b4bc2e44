// Puts what each call changes into its prompt's step. A failure here is reported, and never fails the call.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../../lib/async/abort.ts';
import { createYield, type YieldFn } from '../../../lib/async/yield.ts';
import { realPath, resolvePath, shortPath, statOf } from '../../../lib/files/paths.ts';
import { isObject } from '../../../lib/json.ts';
import { textsIn } from '../../../lib/schema/field-paths.ts';
import { shorten, someOf } from '../../../lib/text/strings.ts';
import { messageOf, type JsonObject, type ToolManifest } from '../../../sdk/index.ts';
import { typedIntoJob } from '../../permissions/job-input.ts';
import type { CheckpointOptions } from '../contract.ts';
import { GitPaths } from '../git/paths.ts';
import { lstatOf } from '../lstat.ts';
import { snapshotOf, type FileSnapshot } from '../storage/snapshot.ts';
import type { StepHeader, StepWriter } from '../storage/step.ts';
import { CheckpointStore } from '../storage/store.ts';
import type { CommandPlan } from './command.ts';
import { CommandTracker } from './command-tracker.ts';
import { SMALL_FILE_BYTES } from './rules.ts';
import type { ShellEffects, ShellTarget } from './shell-effects.ts';

/** A look that takes longer than this goes on while the model answers. */
const MAX_WAIT_AFTER_MS = 10;
const MAX_COMMAND_CHARS = 120;
const MAX_NAMED_LOSSES = 3;

class Closed extends Error {}

export class Recorder {
  readonly #options: CheckpointOptions;
  readonly #isBusy: () => boolean;
  readonly #store: CheckpointStore;
  readonly #tracker: CommandTracker;
  #step: StepWriter | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  /** How much of the queued work is urgent. */
  #urgent = 0;
  /** Why commands are not being tracked during this prompt. */
  #disabledReason: string | undefined;
  #hasWarned = false;
  #isClosed = false;

  constructor(options: CheckpointOptions, isBusy: () => boolean) {
    this.#options = options;
    this.#isBusy = isBusy;
    this.#store = new CheckpointStore(options.workspace);
    this.#tracker = new CommandTracker(options, this.#store);
  }

  prepare(prompt: StepHeader): void {
    this.#stepFor(prompt);
    void this.#enqueue((yieldFn) => Promise.all([this.#tracker.prepare(yieldFn), import('./shell-effects.ts')]));
  }

  async warnOfLoss(prompt: StepHeader, tool: ToolManifest, input: JsonObject): Promise<string | undefined> {
    this.#stepFor(prompt);
    const targets = (await this.#effectsOf(tool, input))?.destroys.filter(this.#mayLackCopy) ?? [];
    if (targets.length === 0) return undefined;
    const found = await this.#urgently((yieldFn) => this.#tracker.lossesAt(targets, yieldFn));
    const losses = found ?? targets.map((it) => ({ file: it.path, reason: this.#disabledReason }));
    if (losses.length === 0) return undefined;
    const names = losses.map(({ file, reason }) => `${shortPath(file, this.#options.workspace)} (${reason})`);
    return `${tool.name} would delete or overwrite what undo cannot bring back: ${someOf(names, MAX_NAMED_LOSSES)}.`;
  }

  async track<T>(
    prompt: StepHeader,
    tool: ToolManifest,
    input: JsonObject,
    run: () => Promise<T>,
    { signal, isCarriedOver }: { signal?: AbortSignal; isCarriedOver?: boolean },
  ): Promise<T> {
    const files = [
      ...new Set(
        textsIn(input, tool.access?.writes).map((written) => realPath(resolvePath(written, this.#options.workspace))),
      ),
    ];
    const plainFiles = files.filter((file) => !statOf(file)?.isDirectory());
    const withFiles = plainFiles.length > 0 ? () => this.#trackFiles(prompt, plainFiles, run) : run;
    // A plugin's process may write more than it names, and so may a tool that is given a folder.
    if (files.length > 0 && plainFiles.length === files.length && !tool.isolated) return withFiles();

    const { onlyReads, onlyTests, writes = [], runsGit, pushes } = (await this.#effectsOf(tool, input)) ?? {};
    // What is typed into a job may set off anything, whatever it would do as a command.
    const isTyped = Boolean(typedIntoJob(tool, input));
    if (onlyReads && !isTyped) return withFiles();
    const isBackground = tool.access?.command !== undefined && !isTyped && input.run_in_background === true;
    const text = shortened(commandLineOf(tool, input) ?? tool.name);
    const { root } = this.#options.workspace;
    const noteJob = (): void =>
      this.#attempt(() =>
        this.#stepFor(prompt).miss(root, 'whatever a background job changed after its prompt had ended'),
      );
    if (isBackground) noteJob();
    const plan = { text, writes: [...files, ...writes], runsGit, onlyTests, isBackground, isCarriedOver };
    const output = await this.trackCommand(prompt, plan, withFiles, signal);
    if (!isBackground && isObject(output) && output.isStillRunning === true) {
      noteJob();
      if (!signal?.aborted) await this.trackCommand(prompt, { ...plan, isBackground: true }, async () => {}, signal);
    }
    if (pushes && !(isObject(output) && output.isError)) this.#attempt(() => this.#step?.notePush());
    return output;
  }

  async trackCommand<T>(
    prompt: StepHeader,
    plan: CommandPlan,
    run: () => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const step = this.#stepFor(prompt);
    const starting = this.#urgently((yieldFn) => this.#tracker.commandStarts(step, plan, yieldFn, signal));
    // The first copy of a large project takes seconds, and an interrupt must not wait for it.
    const command = await unlessAborted(starting, signal);
    try {
      return await run();
    } finally {
      if (command && command.endedAt === undefined && !command.isBackground) {
        command.endedAt = Date.now();
        await briefly(this.#urgently((yieldFn) => this.#tracker.look(yieldFn)));
      }
      if (!command) this.#noteDisabled(step);
    }
  }

  /** For work that records its own changes to `paths`, so that no command is blamed for them. */
  async writing<T>(prompt: StepHeader, paths: string[], write: (step: StepWriter) => Promise<T>): Promise<T> {
    const step = this.#stepFor(prompt);
    // What commands did to these files is recorded before this work covers it.
    if (this.#tracker.hasPending) await this.#urgently((yieldFn) => this.#tracker.look(yieldFn));
    const ended = this.#tracker.fileToolStarts(paths);
    try {
      return await write(step);
    } finally {
      // A cancelled call may return after its prompt has ended.
      if (step !== this.#step) this.#attempt(() => step.close());
      ended();
      if (this.#tracker.hasPending) await this.#urgently((yieldFn) => this.#tracker.adoptWritten(yieldFn));
    }
  }

  /** Resolves to the files that the step has changed, apart from git's own. */
  async finish(): Promise<string[]> {
    const step = this.#step;
    if (!step) return [];
    const finish = (yieldFn: YieldFn): Promise<void> => this.#tracker.finish(yieldFn);
    // A prompt that ran no command does not wait for a baseline that it never needed.
    if (this.#tracker.hasCommands) await this.#urgently(finish);
    else void this.#enqueue(finish);
    this.#step = undefined;
    this.#attempt(() => {
      const { isWritten } = step;
      step.close();
      if (isWritten) this.#store.prune();
    });
    const files = step.changedFiles();
    if (files.length === 0) return files;
    const git = new GitPaths(this.#options.workspace.root);
    return files.filter((file) => !git.of(file));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#queue;
    this.#attempt(() => this.#tracker.close());
  }

  #stepFor(prompt: StepHeader): StepWriter {
    if (this.#step?.header === prompt) return this.#step;
    this.#disabledReason = undefined;
    return (this.#step = this.#store.writer(prompt));
  }

  async #effectsOf(tool: ToolManifest, input: JsonObject): Promise<ShellEffects | undefined> {
    const line = commandLineOf(tool, input);
    if (line === undefined || tool.isolated) return undefined;
    const { effectsOf } = await import('./shell-effects.ts');
    return this.#attempt(() => effectsOf(line, { cwd: this.#options.shellCwd(), home: this.#options.workspace.home }));
  }

  /** A small file gets a copy as soon as a command names it, so most commands need no look for this. */
  readonly #mayLackCopy = ({ path: file }: ShellTarget): boolean => {
    const stats = lstatOf(file);
    if (typeof stats !== 'object') return false;
    return stats.isDirectory() || stats.size > SMALL_FILE_BYTES || /\/\.git(\/|$)/.test(file);
  };

  #trackFiles<T>(prompt: StepHeader, files: string[], run: () => Promise<T>): Promise<T> {
    const paths = files.flatMap(withMissingFolders);
    return this.writing(prompt, paths, async (step) => {
      const before = new Map<string, FileSnapshot>();
      this.#attempt(() => {
        for (const file of paths) before.set(file, snapshotOf(file));
        for (const [file, snapshot] of before) step.keep(file, snapshot);
      });
      try {
        return await run();
      } finally {
        this.#attempt(() => {
          for (const [file, snapshot] of before) step.record(file, snapshot, snapshotOf(file));
        });
      }
    });
  }

  #urgently<T>(work: (yieldFn: YieldFn) => Promise<T>): Promise<T | undefined> {
    this.#urgent++;
    return this.#enqueue(work).finally(() => this.#urgent--);
  }

  /** Work that is not urgent gives way to running tools, and to the request that follows them. */
  #enqueue<T>(work: (yieldFn: YieldFn) => Promise<T>): Promise<T | undefined> {
    const pause = async (): Promise<void> => {
      while (this.#isBusy() && this.#urgent === 0 && !this.#isClosed) await sleep(2);
      if (this.#isClosed) throw new Closed();
    };
    const result = this.#queue
      .then(() => (this.#disabledReason === undefined && !this.#isClosed ? work(createYield(pause)) : undefined))
      .catch((error: unknown) => {
        if (error instanceof Closed) return undefined;
        const { hasPending } = this.#tracker;
        this.#disabledReason = messageOf(error);
        this.#warn(error);
        // This frees the mirror's room, which the note may need.
        this.#attempt(() => this.#tracker.reset());
        if (hasPending && this.#step) this.#noteDisabled(this.#step);
        return undefined;
      });
    this.#queue = result;
    return result;
  }

  /** Without the note, an undo would pass over this prompt and take back the one before. */
  #noteDisabled(step: StepWriter): void {
    const reason = this.#disabledReason;
    if (reason !== undefined && step === this.#step)
      this.#attempt(() => step.miss(this.#options.workspace.root, reason));
  }

  #attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#warn(error);
      return undefined;
    }
  }

  #warn(error: unknown): void {
    if (!this.#hasWarned)
      this.#options.notify('warning', `Undo may miss some changes, since a checkpoint failed: ${messageOf(error)}`);
    this.#hasWarned = true;
  }
}

function commandLineOf({ access }: ToolManifest, input: JsonObject): string | undefined {
  const line = access?.command === undefined ? undefined : input[access.command];
  return typeof line === 'string' ? line : undefined;
}

function shortened(text: string): string {
  const line = text.trim().replaceAll(/\s+/g, ' ');
  return shorten(line, MAX_COMMAND_CHARS);
}

function briefly(work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, MAX_WAIT_AFTER_MS);
    void work.then(() => resolve(clearTimeout(timer)));
  });
}

function withMissingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return statOf(folder) ? [file] : [...withMissingFolders(folder), file];
}
