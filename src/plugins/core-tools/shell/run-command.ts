import { within } from '../../../lib/async/abort.ts';
import type { ToolContext, ToolOutput } from '../../../sdk/index.ts';
import type { CommandInput } from './command-input.ts';
import { failureHints, judgeExit, type Verdict } from './judge-exit.ts';
import { timeLimit } from './limits.ts';
import { liveOutput } from './live-output.ts';
import { unlessMoved } from './movable-wait.ts';
import { refuseJobsToPlugins } from './plugin-calls.ts';
import { report } from './report.ts';

export interface ShellCall {
  tool: string;
  input: CommandInput;
  /** What bash runs for it. */
  line: string;
}

export async function runCommand({ tool, input, line }: ShellCall, context: ToolContext): Promise<ToolOutput> {
  context.signal.throwIfAborted();
  const isJob = input.run_in_background || input.terminal || (input.wait_for ?? '') !== '';
  if (isJob || input.job !== undefined) refuseJobsToPlugins(context);
  if (input.job !== undefined) return (await import('./job-calls.ts')).useJob(input.job, input, tool, context);
  if (input.stop) throw new Error('"stop" needs the "job" to stop.');
  if (line.includes('\0')) throw new Error(String.raw`A command cannot hold a NUL character. Use printf '\0'.`);
  if (isJob) return (await import('./job-calls.ts')).startJob(line, input, context);
  return runInForeground(line, input, context);
}

async function runInForeground(line: string, input: CommandInput, context: ToolContext): Promise<ToolOutput> {
  const { confinement, host } = context;
  const output = liveOutput(context, input.command);
  let sink: { write(chunk: Uint8Array): void } = output;
  const onOutput = (chunk: Uint8Array): void => sink.write(chunk);
  const command = await host.shell.start(line, { confinement, isGuest: context.isSubagent, guest: host, onOutput });
  const limit = timeLimit(input.timeout, host.workspace.env);
  const startedAt = Date.now();
  const outcome = await unlessMoved(context, (signal) => within(command.finished, limit, signal));

  // The limit on jobs is there to hold back the model, and not the person.
  const mayGoOn =
    outcome === 'timeout' &&
    (input.timeout ?? 0) <= 0 &&
    context.calledBy === undefined &&
    !(await import('./jobs.ts')).jobsOf(host).isFull;
  if (mayGoOn || outcome === 'moved') {
    const { adoptAsJob } = await import('./job-calls.ts');
    const soFar = output.finish(false);
    const job = adoptAsJob(
      { command, line, label: input.command, startedAt },
      { text: soFar, openLine: output.openLine },
      context,
    );
    sink = job;
    const cause = mayGoOn ? `Not done after ${limit} ms` : 'The user moved it to the background';
    return {
      ...report(soFar, [`${cause}, so it goes on as job ${job.id}. ${job.usage}`, ...command.takeNotes()]),
      cancelsRest: `the command before it is not done: it goes on as job ${job.id}.`,
      isStillRunning: true,
    };
  }

  if (typeof outcome === 'string') await command.stop();
  const exit = await command.finished;
  const text = output.finish(typeof outcome !== 'string');
  const stopped =
    outcome === 'timeout' ? `Timed out after ${limit} ms. Give it a longer timeout, or none.` : 'Cancelled.';
  const verdict: Verdict =
    typeof outcome === 'string'
      ? { isFailure: true, text: stopped }
      : await judgeExit({ line, confinement, exit, output: text }, host);
  const notes = [
    ...(verdict.text === undefined ? [] : [verdict.text]),
    ...command.takeNotes(),
    ...(verdict.isFailure && outcome !== 'cancelled' ? await failureHints(command, text, false) : []),
  ];
  return { ...report(text, notes, verdict.text), isError: verdict.isFailure };
}
