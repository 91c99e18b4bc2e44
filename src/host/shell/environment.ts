import type { CommandOptions, PermissionLevel, Workspace } from '../../sdk/index.ts';
import type { CommandEnd } from './contract.ts';
import { keyOf } from './declarations.ts';
import { KeptDeclarations } from './kept-declarations.ts';
import type { Profile } from './profile.ts';
import { restoreScript } from './restore-script.ts';

const COMMAND_NOT_FOUND = 127;

/** One command's part in the shell's environment. */
export interface CommandEnvironment {
  restore: string;
  /** What the model should know from the start. */
  notes: string[];
  /** Keeps what the command changed. It returns more notes. */
  keep(end: CommandEnd): string[];
}

/** Carries variables and functions from each command to the next, whichever shell runs them. */
export class ShellEnvironment {
  readonly #env: Workspace['env'];
  readonly #main: KeptDeclarations;
  readonly #ofGuests = new WeakMap<object, KeptDeclarations>();

  constructor(env: Workspace['env']) {
    this.#env = env;
    this.#main = new KeptDeclarations(env);
  }

  forCommand(command: string, options: CommandOptions, profile: Profile): CommandEnvironment {
    const { confinement: level } = options;
    const kept = this.#keptFor(options);
    return {
      restore: restoreScript(command, kept.at(level), profile),
      notes: kept.withheldFrom(level),
      keep: ({ changes = [], isTooLarge, exitCode }) => [
        ...kept.keep(level, changes),
        ...(isTooLarge ? ['The variables that this command set are too large, and none was kept. Use a file.'] : []),
        ...(exitCode === COMMAND_NOT_FOUND && this.#hasLostPath(kept, level)
          ? ['A command has replaced PATH. `unset PATH` gives later commands the original one.']
          : []),
      ],
    };
  }

  /** A guest starts from a copy of the main agent's. */
  #keptFor({ isGuest, guest = {} }: CommandOptions): KeptDeclarations {
    if (!isGuest) return this.#main;
    const kept = this.#ofGuests.get(guest) ?? new KeptDeclarations(this.#env, this.#main);
    this.#ofGuests.set(guest, kept);
    return kept;
  }

  #hasLostPath(kept: KeptDeclarations, level: PermissionLevel): boolean {
    const script = kept.at(level).get(keyOf({ kind: 'variable', name: 'PATH' }))?.after?.script;
    return script !== undefined && !script.includes(this.#env.PATH ?? '');
  }
}
