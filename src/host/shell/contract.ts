import type { CommandOptions, Exit, RunningCommand } from '../../sdk/index.ts';
import type { Change } from './declarations.ts';

export interface ShellRequest extends Pick<CommandOptions, 'background' | 'onOutput'> {
  command: string;
  /** The program that gives it a terminal, if it is to have one. */
  terminalProgram?: string;
  /** Folders for the end of its PATH. */
  extraPath: readonly string[];
  /** What its shell runs first. */
  startup: string;
  /** What it runs next, with a character for each byte. */
  restore: string;
  cwd: string;
  /** Where `cd -` leads. */
  previousCwd: string;
  /** Where the command runs if `cwd` is gone. */
  fallbackCwd: string;
}

export interface CommandEnd extends Exit {
  /** Where the command ended: empty if that folder is gone, and absent if it did not say. */
  cwd?: string;
  changes?: Change[];
  /** Whether its variables were too many to be read. */
  isTooLarge?: boolean;
}

export interface StartedCommand {
  finished: Promise<CommandEnd>;
  stop(): Promise<void>;
  write(text: string): void;
  moveToBackground?(): void;
  takeNotes?(): string[];
  explainFailure?: RunningCommand['explainFailure'];
}

export interface CommandStarter {
  start(request: ShellRequest): Promise<StartedCommand>;
}
