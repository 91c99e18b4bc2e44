import type { Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';
import type { CleanupProcess } from '../processes/cleanup-process.ts';
import type { ConfinedChild, Sandboxes } from '../sandbox/sandboxes.ts';
import type { CommandStarter, Job, StartedJob } from './contract.ts';
import { runnerLaunch } from './plain-shell.ts';
import { Runner } from './runner.ts';

/** An unused sandbox ends after this long, so that the next sees the person's caches as they are by then. */
const IDLE_MS = 20_000;
/** How often to look whether what a command left running has ended. */
const BUSY_POLL_MS = 1000;
const OUT_OF_REACH =
  'The sandbox was renewed. What earlier commands started goes on, but ps and kill no longer reach it. KillShell still stops a job.';

interface Box {
  child: ConfinedChild;
  runner: Runner;
  poll?: NodeJS.Timeout;
}

/**
 * Runs commands in one sandbox for as long as it matches the boundary and the disk. Then a new one takes over,
 * and the old one stays until what runs in it has ended.
 */
export class ConfinedShell implements CommandStarter {
  readonly #workspace: Workspace;
  readonly #sandboxes: Sandboxes;
  readonly #cleanup: CleanupProcess;
  readonly #boundary: () => Boundary;
  readonly #boxes = new Set<Box>();
  #current: Box | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(workspace: Workspace, sandboxes: Sandboxes, cleanup: CleanupProcess, boundary: () => Boundary) {
    this.#workspace = workspace;
    this.#sandboxes = sandboxes;
    this.#cleanup = cleanup;
    this.#boundary = boundary;
  }

  start(job: Job): Promise<StartedJob> {
    return this.#inTurn(async () => {
      const notes: string[] = [];
      const ready = async (): Promise<Box> => {
        const next = await this.#upToDate(notes);
        await next.child.beginMonitoring();
        return next;
      };
      const first = await ready();
      // The monitor may have been stopping it just then.
      const box = first.runner.isUsable ? first : await ready();
      const { child, runner } = box;
      const review = child.sandbox.watch();
      const since = performance.now();
      const started = await runner.start(job);
      if (!job.background) child.suspect.stopCommand = started.stop;
      const finished = started.finished.then(async (exit) => {
        if (child.suspect.stopCommand === started.stop) child.suspect.stopCommand = undefined;
        await this.#endMonitoringOnceIdle(box);
        await review();
        this.#retireLater();
        return exit;
      });
      return {
        finished,
        stop: started.stop,
        takeNotes: () => [...child.sandbox.takeNotes(), ...notes.splice(0)],
        explainFailure: (output) => child.explain(output, job.cwd, since),
      };
    });
  }

  #endMonitoringOnceIdle(box: Box): Promise<void> {
    return this.#inTurn(async () => {
      clearTimeout(box.poll);
      if (!(await box.runner.isBusy())) return box.child.endMonitoring();
      box.poll = setTimeout(() => void this.#endMonitoringOnceIdle(box), BUSY_POLL_MS).unref();
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #upToDate(notes: string[]): Promise<Box> {
    const old = this.#current;
    if (old?.runner.isUsable && (await old.child.sandbox.refresh())) return old;
    // The old one goes first, so that the new one gets what it added to the caches.
    if (old) await this.#retire([old]);
    if (old) notes.push(...old.child.sandbox.takeNotes(), ...(old.runner.isUsable ? [OUT_OF_REACH] : []));
    return (this.#current = await this.#open());
  }

  async #open(): Promise<Box> {
    const child = await this.#sandboxes.start(runnerLaunch(this.#workspace), {
      boundary: this.#boundary,
      occupant: 'shell',
    });
    const box = { child, runner: new Runner(child, child.runFolder, this.#cleanup, { isConfined: true }) };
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
    this.#idleTimer = setTimeout(() => void this.#inTurn(() => this.#retire([...this.#boxes])), IDLE_MS).unref();
  }
}
