import path from 'node:path';
import type { Workspace } from '../../../sdk/index.ts';
import { isInside, realPath, statOf } from '../../../sdk/paths.ts';
import type { Boundary } from '../../permissions/contract.ts';
import type { Keeper } from '../keeper.ts';
import { needsEmptyRoot } from '../sandbox/empty-root.ts';
import type { ConfinedChild, Sandboxes } from '../sandbox/sandboxes.ts';
import type { CommandStarter, Job, StartedJob } from './contract.ts';
import { runnerLaunch } from './plain-shell.ts';
import { Runner } from './runner.ts';

/** An unused sandbox ends after this long, and takes its placeholders out of the project. */
const IDLE_MS = 20_000;
const OUT_OF_REACH =
  'The sandbox was renewed. What earlier commands started goes on, but ps and kill no longer reach it. KillShell still stops a job.';

interface Box {
  child: ConfinedChild;
  runner: Runner;
}

/**
 * Runs commands in one sandbox for as long as it matches the boundary and the disk. Then a new one takes over,
 * and the old one stays until what runs in it has ended.
 */
export class ConfinedShell implements CommandStarter {
  readonly #workspace: Workspace;
  readonly #sandboxes: Sandboxes;
  readonly #keeper: Keeper;
  readonly #boundary: () => Boundary;
  readonly #boxes = new Set<Box>();
  readonly #locatedFiles = new Set<string>();
  #current: Box | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(workspace: Workspace, sandboxes: Sandboxes, keeper: Keeper, boundary: () => Boundary) {
    this.#workspace = workspace;
    this.#sandboxes = sandboxes;
    this.#keeper = keeper;
    this.#boundary = boundary;
  }

  start(job: Job): Promise<StartedJob> {
    return this.#inTurn(async () => {
      const { root } = this.#workspace;
      const emptyRoot =
        !job.background && needsEmptyRoot(job.command, root) && this.#boundary().writable.includes(root);
      const notes: string[] = [];
      const { child, runner } = await (emptyRoot ? this.#open({ emptyRoot }) : this.#upToDate(notes));
      const undoStrays = job.background ? undefined : child.sandbox.watch();
      child.vigil?.begin();
      const started = await runner.start(job);
      if (job.background) keepVigil({ child, runner });
      const finished = started.finished.then(async (exit) => {
        if (emptyRoot) {
          if (await runner.isBusy()) notes.push('What this command left running was stopped. Start it again.');
          await runner.stop();
        }
        await undoStrays?.();
        keepVigil({ child, runner });
        notes.push(...this.#locateTempFiles(job.command, child.folders.temp));
        this.#retireLater();
        return exit;
      });
      return { finished, stop: started.stop, takeNotes: () => [...child.sandbox.takeNotes(), ...notes.splice(0)] };
    });
  }

  /** An unconfined command may be meant to create the very file that a placeholder or a vigil guards. */
  async makeWayFor(shell: CommandStarter, job: Job): Promise<StartedJob> {
    await this.#retireIdle();
    const busy = [...this.#boxes];
    await Promise.all(busy.map(async ({ child }) => child.vigil?.end()));
    const resume = (): void => {
      for (const box of busy.filter(({ runner }) => runner.isUsable)) {
        box.child.vigil?.begin();
        keepVigil(box);
      }
    };
    const starting = shell.start(job);
    starting.then(async ({ finished }) => job.background || finished).then(resume, resume);
    return starting;
  }

  /** Ends the sandboxes in which nothing runs. */
  #retireIdle(): Promise<void> {
    return this.#inTurn(() => this.#retire([...this.#boxes]));
  }

  /** The file tools see the machine's /tmp, so the model is told once where a file in the commands' own really is. */
  #locateTempFiles(command: string, temp: string | undefined): string[] {
    if (temp === undefined) return [];
    // What lies outside may be hidden, and so is whether it exists.
    const isTempFile = (file: string): boolean => statOf(file)?.isFile() === true && isInside(realPath(file), temp);
    const name = command
      .match(/(?<=(?<![\w./~-])\/tmp\/)[\w./-]+/g)
      ?.find((other) => !this.#locatedFiles.has(other) && isTempFile(path.join(temp, other)));
    if (name === undefined) return [];
    this.#locatedFiles.add(name);
    return [`The sandbox has a /tmp of its own. For other tools, /tmp/${name} is ${path.join(temp, name)}.`];
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #upToDate(notes: string[]): Promise<Box> {
    const old = this.#current;
    if (old?.runner.isUsable && (await old.child.sandbox.refresh())) return old;
    // The new one comes first, so that it takes over the placeholders.
    const box = (this.#current = await this.#open());
    if (old) await this.#retire([old]);
    if (old?.runner.isUsable) notes.push(OUT_OF_REACH);
    return box;
  }

  async #open({ emptyRoot = false } = {}): Promise<Box> {
    const policy = { boundary: this.#boundary, occupant: 'commands', emptyRoot } as const;
    const child = await this.#sandboxes.start(runnerLaunch(this.#workspace), policy);
    const box = { child, runner: new Runner(child, child.folders.run, this.#keeper) };
    this.#boxes.add(box);
    void child.exited.then(() => this.#boxes.delete(box));
    return box;
  }

  async #retire(boxes: readonly Box[]): Promise<void> {
    for (const { runner } of boxes) {
      if (await runner.isBusy()) this.#retireLater();
      else await runner.stop();
    }
  }

  #retireLater(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => void this.#retireIdle(), IDLE_MS).unref();
  }
}

function keepVigil({ child, runner }: Box): void {
  child.vigil?.keepWhile(() => runner.isBusy());
}
