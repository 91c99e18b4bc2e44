import fs from 'node:fs';
import type { ShellRequest } from './contract.ts';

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

  forCommand(): Pick<ShellRequest, 'cwd' | 'previousCwd' | 'fallbackCwd'> {
    return { cwd: this.#current, previousCwd: this.#previous, fallbackCwd: this.#initial };
  }

  /** Follows a command that started in `from`, and returns what to tell the model. */
  follow(from: string, to: string | undefined, isGuest = false): string[] {
    if (to === undefined || to === from) return [];
    if (isGuest) return [`Your cd is not kept: each of your commands starts in ${this.path}.`];
    [this.#previous, this.#current] = [from, to || this.#initial];
    return [`The working directory is now ${this.#current}.`];
  }
}
