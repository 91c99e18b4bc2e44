import type { CommandOptions, Exit, RunningCommand } from '../../sdk/index.ts';

export interface ShellRequest extends Omit<CommandOptions, 'confinement' | 'terminal'> {
  command: string;
  /** The program that gives it a terminal, if it is to have one. */
  terminalProgram?: string;
  /** What its shell runs first. */
  startup: string;
  cwd: string;
  /** Where `cd -` leads. */
  previousCwd: string;
  /** Where the command runs if `cwd` is gone. */
  fallbackCwd: string;
}

export interface StartedCommand {
  /** `cwd` is where the command ended: empty if that folder is gone, and absent if it did not say. */
  finished: Promise<Exit & { cwd?: string }>;
  stop(): Promise<void>;
  write(text: string): void;
  moveToBackground?(): void;
  takeNotes?(): string[];
  explainFailure?: RunningCommand['explainFailure'];
}

export interface CommandStarter {
  start(request: ShellRequest): Promise<StartedCommand>;
}
