// What a call of bash or PowerShell does when it starts a job, or names one.
import type { ToolContext, ToolOutput } from '../../../sdk/index.ts';
import type { CommandInput } from './command-input.ts';
import { JobOutput, type EarlierOutput } from './job-output.ts';
import { waitOn, type JobWait, type WaitOutcome } from './job-wait.ts';
import type { Job, JobSource } from './job.ts';
import { jobsOf, MAX_RUNNING_JOBS } from './jobs.ts';
import { timeLimit } from './limits.ts';
import { isTaken, portIn } from './ports.ts';
import { answerTerminalQueries } from './terminal-queries.ts';
import { typeInto } from './typing.ts';

/** A spinner never goes quiet. */
const QUIET_LIMIT_MS = 10_000;

export async function startJob(line: string, input: CommandInput, context: ToolContext): Promise<ToolOutput> {
  const { host, confinement, isSubagent, callId } = context;
  const jobs = jobsOf(host);
  if (jobs.isFull) {
    throw new Error(
      `${MAX_RUNNING_JOBS} jobs are running, which is the limit. Stop one with "stop":true.\n${jobs.list()}`,
    );
  }
  const port = portIn(input.wait_for);
  const wasTaken = port !== undefined && (await isTaken(port));
  const terminal = input.terminal === true;
  const output = new JobOutput(host, input.command);
  const options = { confinement, terminal, background: true, isGuest: isSubagent, guest: host, onOutput: output.write };
  const command = await host.shell.start(line, options);
  if (terminal) answerTerminalQueries(command, output);
  const wait = waitIn(input, terminal, context);
  const purpose = terminal || wait.target !== undefined ? 'service' : 'background';
  const job = jobs.add({
    line,
    label: input.command,
    confinement,
    hasTerminal: terminal,
    purpose,
    command,
    output,
    host,
    callId,
    startedAt: Date.now(),
  });
  if (purpose === 'background') return { content: `Started job ${job.id}. ${usageOf(job)}`, isStillRunning: true };

  // Another server's port would pass for this one's. What the job says of the clash is worth a short wait.
  const outcome = await waitOn(job, wasTaken ? { untilQuiet: true, limitMs: QUIET_LIMIT_MS } : wait, context);
  const clash = { notes: [`Port ${port} was in use before this job began.`], isMissed: true };
  const { notes, isMissed } = wasTaken ? clash : outcome;
  const isStillRunning = job.verdict === undefined;
  const usage = isStillRunning ? [`This is job ${job.id}. ${usageOf(job)}`] : [];
  return { ...(await resultOf(job, { notes: [...notes, ...usage], isMissed }, context)), isStillRunning };
}

/** Types into a job, waits for it, reads it or stops it. `tool` is the name of the tool that was called. */
export async function useJob(id: number, input: CommandInput, tool: string, context: ToolContext): Promise<ToolOutput> {
  const job = jobsOf(context.host).find(id);
  if (input.stop) {
    if (input.command !== '') throw new Error('With "stop", leave "command" empty.');
    return job.stop(context);
  }
  const isTyping = input.command !== '';
  const wait = waitIn(input, isTyping || (job.source.hasTerminal && input.timeout === undefined), context);
  if (isTyping) await typeInto(job, input.command, tool, context);
  const { notes, isMissed } = await waitOn(job, wait, context);
  const lacksEnter = isTyping && job.verdict === undefined && !/\p{Cc}/u.test(input.command);
  return resultOf(
    job,
    { notes: lacksEnter ? [...notes, 'Enter was not typed: that is \\n.'] : notes, isMissed },
    context,
  );
}

/** Makes a job of a foreground command that has printed `soFar`, and returns where its output goes from now on. */
export function adoptAsJob(
  running: Pick<JobSource, 'command' | 'line' | 'label' | 'startedAt'>,
  soFar: EarlierOutput,
  { host, confinement, callId }: ToolContext,
): { write(chunk: Uint8Array): void; id: number; usage: string } {
  running.command.moveToBackground();
  const output = new JobOutput(host, running.label, soFar);
  const job = jobsOf(host).add({
    ...running,
    confinement,
    hasTerminal: false,
    purpose: 'result',
    output,
    host,
    callId,
  });
  return { write: output.write, id: job.id, usage: usageOf(job) };
}

function waitIn({ wait_for: given, timeout }: CommandInput, untilQuiet: boolean, { host }: ToolContext): JobWait {
  const target = given === '' ? undefined : given;
  const isTimed = target !== undefined || (timeout ?? 0) > 0;
  // A bad port must fail before anything is typed.
  portIn(target);
  return {
    target,
    untilQuiet,
    limitMs: isTimed ? timeLimit(timeout, host.workspace.env) : untilQuiet ? QUIET_LIMIT_MS : 0,
  };
}

async function resultOf(job: Job, { notes, isMissed }: WaitOutcome, context: ToolContext): Promise<ToolOutput> {
  return {
    isError: job.verdict?.isFailure === true,
    ...(await job.read(context, notes)),
    ...(isMissed && { cancelsRest: `what was waited for in job ${job.id} did not come.` }),
  };
}

/** The schema leaves this unsaid, so that only a conversation with jobs pays for it. */
function usageOf({ id, source, wakes }: Job): string {
  const reading = `bash {"job":${id},"command":""} reads it; add "wait_for" or "timeout" to wait, or "stop":true.`;
  if (source.hasTerminal)
    return `Type with bash {"job":${id},"command":"keys\\n"}, which returns what follows. ${reading}`;
  if (wakes) return `Its end will wake you, so do not poll. ${reading}`;
  return `${reading} ${source.purpose === 'result' ? 'Stop it if you do not need its end.' : 'Its end will not wake you.'}`;
}
