import type { ToolContext, ToolOutput } from '../../../sdk/index.ts';
import type { CommandInput } from './command-input.ts';
import { jobsOf } from './jobs.ts';
import { timeLimit, within } from './limits.ts';
import { liveOutput } from './live-output.ts';
import { describeExit, report } from './report.ts';

/** Runs `line` in bash on behalf of a call whose input is `input`. */
export async function runCommand(line: string, input: CommandInput, context: ToolContext): Promise<ToolOutput> {
  const { confinement, signal, host } = context;
  if (line.includes('\0')) throw new Error(String.raw`A command cannot hold a NUL character. Use printf '\0'.`);
  signal.throwIfAborted();
  if (input.run_in_background) {
    const id = await jobsOf(host).start(line, input.command, confinement);
    return { content: `Started background job ${id}. BashOutput {"id":"${id}"} reads it, and KillShell stops it.` };
  }

  const output = liveOutput(context, input.command);
  const command = await host.shell.start(line, { confinement, isGuest: context.isSubagent, onOutput: output.write });
  const limit = timeLimit(input.timeout, host.workspace.env);
  const outcome = await within(command.finished, limit, signal);
  if (typeof outcome === 'string') await command.stop();
  const exit = await command.finished;
  const text = output.finish();

  let failure: string | undefined;
  if (outcome === 'timeout')
    failure = `Timed out after ${limit} ms. Give it a longer timeout, or use run_in_background.`;
  else if (outcome === 'cancelled') failure = 'Cancelled.';
  else if (exit.exitCode !== 0) failure = describeExit(exit);
  else if (confinement !== 'danger-full-access' && /^(error|warning): unable to unlink/m.test(text))
    failure = 'git exited with 0, but could not replace every file.';
  return {
    content: report(text, [
      ...(failure ? [failure] : []),
      ...command.takeNotes(),
      ...(failure && outcome !== 'cancelled' ? await command.explainFailure(text) : []),
    ]),
    isError: failure !== undefined,
  };
}
