import fs from 'node:fs';
import type { RunningCommand } from '../../sdk/index.ts';
import type { CommandStarter, ShellRequest } from './contract.ts';

/** Carries the working directory from each command to the next, whichever shell runs them. */
export class WorkingDirectory {
  readonly #initial: string;
  #current: string;
  #previous: string;

  constructor(initial: string) {
    this.#initial = this.#current = this.#previous = initial;
  }

  get path(): string {
    return fs.existsSync(this.#current) ? this.#current : this.#initial;
  }

  async start(
    shell: CommandStarter,
    request: Omit<ShellRequest, 'cwd' | 'previousCwd' | 'fallbackCwd'>,
  ): Promise<RunningCommand> {
    const cwd = this.#current;
    const started = await shell.start({ ...request, cwd, previousCwd: this.#previous, fallbackCwd: this.#initial });
    const notes: string[] = [];
    let isBackground = request.background;
    const finished = started.finished.then(({ cwd: endedIn = cwd, ...exit }) => {
      if (isBackground || endedIn === cwd) return exit;
      if (request.isGuest) notes.push(`Your cd is not kept: each of your commands starts in ${this.path}.`);
      else {
        [this.#previous, this.#current] = [cwd, endedIn || this.#initial];
        notes.push(`The working directory is now ${this.#current}.`);
      }
      return exit;
    });
    const { stop, write, explainFailure = async () => [] } = started;
    return {
      finished,
      stop,
      write,
      explainFailure,
      moveToBackground() {
        isBackground = true;
        started.moveToBackground?.();
      },
      takeNotes: () => [...(started.takeNotes?.() ?? []), ...notes.splice(0)],
    };
  }
}
