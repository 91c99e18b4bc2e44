import type { CommandOptions, RunningCommand, Workspace } from '../../sdk/index.ts';
import type { CommandStarter } from './contract.ts';
import { ShellEnvironment } from './environment.ts';
import type { Profile } from './profile.ts';
import { findTerminalProgram } from './terminal.ts';
import type { WorkingDirectory } from './working-directory.ts';

export type StartCommand = (
  command: string,
  options: CommandOptions,
  parts: { shell: CommandStarter; profile: Profile; startup: string },
) => Promise<RunningCommand>;

/** Each command starts with the directory and the variables that the foreground commands before it left. */
export function commandSequence(workspace: Workspace, directory: WorkingDirectory): StartCommand {
  const environments = new ShellEnvironment(workspace.env);
  return async (command, options, { shell, profile, startup }) => {
    const { restore, notes, keep } = environments.forCommand(command, options, profile);
    const place = directory.forCommand();
    let { background } = options;
    const started = await shell.start({
      ...place,
      command,
      background,
      onOutput: options.onOutput,
      terminalProgram: options.terminal ? findTerminalProgram(workspace) : undefined,
      extraPath: profile.path,
      startup,
      restore,
    });
    const finished = started.finished.then((end) => {
      if (!background) notes.push(...keep(end), ...directory.follow(place.cwd, end.cwd, options.isGuest));
      return { exitCode: end.exitCode, ...(end.failure !== undefined && { failure: end.failure }) };
    });
    const { stop, write, explainFailure = async () => [] } = started;
    return {
      finished,
      stop,
      write,
      explainFailure,
      moveToBackground() {
        background = true;
        started.moveToBackground?.();
      },
      takeNotes: () => [...(started.takeNotes?.() ?? []), ...notes.splice(0)],
    };
  };
}
