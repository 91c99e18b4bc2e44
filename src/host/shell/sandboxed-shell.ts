import pLimit from 'p-limit';
import type { Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';
import type { CleanupProcess } from '../processes/cleanup-process.ts';
import { withheldVariables } from '../processes/environment.ts';
import type { SandboxedChild, SandboxLauncher } from '../sandbox/launcher.ts';
import type { CommandStarter, ShellRequest, StartedCommand } from './contract.ts';
import { runnerLaunch } from './plain-shell.ts';
import { CommandRunner } from './runner.ts';

/** An unused sandbox ends after this long, so that the next sees the person's caches as they are by then. */
const IDLE_MS = 20_000;
/** How often to look whether what a command left running has ended. */
const BUSY_POLL_MS = 1000;
const OUT_OF_REACH =
  'The sandbox was renewed. What earlier commands started goes on, but ps and kill no longer reach it. A background job can still be stopped by its id.';

interface ShellInstance {
  child: SandboxedChild;
  runner: CommandRunner;
  /** The variables that it started without. */
  withheld: readonly string[];
  poll?: NodeJS.Timeout;
}

/**
 * Runs commands in one sandbox for as long as it matches the boundary and the disk. Then a new one takes over,
 * and the old one stays until what runs in it has ended.
 */
export class SandboxedShell implements CommandStarter {
  readonly #workspace: Workspace;
  readonly #launcher: SandboxLauncher;
  readonly #cleanup: CleanupProcess;
  readonly #boundary: () => Boundary;
  readonly #shells = new Set<ShellInstance>();
  readonly #serially = pLimit(1);
  #current: ShellInstance | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(workspace: Workspace, launcher: SandboxLauncher, cleanup: CleanupProcess, boundary: () => Boundary) {
    this.#workspace = workspace;
    this.#launcher = launcher;
    this.#cleanup = cleanup;
    this.#boundary = boundary;
  }

  start(request: ShellRequest): Promise<StartedCommand> {
    return this.#serially(async () => {
      const notes: string[] = [];
      const ready = async (): Promise<ShellInstance> => {
        const next = await this.#upToDate(notes);
        await next.child.beginMonitoring();
        return next;
      };
      const first = await ready();
      // The monitor may have been stopping it just then.
      const shell = first.runner.isUsable ? first : await ready();
      const { child, runner } = shell;
      const review = child.sandbox.watch();
      const since = performance.now();
      const started = await runner.start(request);
      const forgetCommand = request.background ? undefined : child.noteCommand(started.stop);
      const finished = started.finished.then(async (exit) => {
        forgetCommand?.();
        await this.#endMonitoringOnceIdle(shell);
        await review();
        this.#retireLater();
        return exit;
      });
      return {
        finished,
        stop: started.stop,
        write: started.write,
        moveToBackground: forgetCommand,
        takeNotes: () => [...child.sandbox.takeNotes(), ...notes.splice(0)],
        explainFailure: (output) => child.explain(output, request.cwd, since),
      };
    });
  }

  #endMonitoringOnceIdle(shell: ShellInstance): Promise<void> {
    return this.#serially(async () => {
      clearTimeout(shell.poll);
      if (!(await shell.runner.isBusy())) return shell.child.endMonitoring();
      shell.poll = setTimeout(() => void this.#endMonitoringOnceIdle(shell), BUSY_POLL_MS).unref();
    });
  }

  async #upToDate(notes: string[]): Promise<ShellInstance> {
    const old = this.#current;
    const holdsKey = old?.withheld !== withheldVariables(this.#workspace.env);
    if (old?.runner.isUsable && !holdsKey && (await old.child.sandbox.refresh())) return old;
    // The old one goes first, so that the new one gets what it added to the caches.
    if (old) {
      await this.#retire([old]);
      notes.push(...old.child.sandbox.takeNotes(), ...(old.runner.isUsable ? [OUT_OF_REACH] : []));
    }
    return (this.#current = await this.#open());
  }

  async #open(): Promise<ShellInstance> {
    const withheld = withheldVariables(this.#workspace.env);
    const child = await this.#launcher.start(runnerLaunch(this.#workspace), {
      boundary: this.#boundary,
      purpose: 'shell',
    });
    const shell = {
      child,
      withheld,
      runner: new CommandRunner(child, child.runFolder, this.#cleanup, { isConfined: true }),
    };
    this.#shells.add(shell);
    void child.exited.then(() => this.#shells.delete(shell));
    return shell;
  }

  async #retire(shells: readonly ShellInstance[]): Promise<void> {
    for (const { runner } of shells) {
      if (await runner.isBusy()) this.#retireLater();
      else await runner.stop();
    }
  }

  #retireLater(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => void this.#serially(() => this.#retire([...this.#shells])), IDLE_MS).unref();
  }
}
