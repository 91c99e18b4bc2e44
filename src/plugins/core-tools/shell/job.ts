import { lazy } from '../../../lib/async/lazy.ts';
import { shorten } from '../../../lib/text/strings.ts';
import type {
  BackgroundReport,
  BackgroundWork,
  Exit,
  Host,
  ListedTask,
  PermissionLevel,
  RunningCommand,
  TaskSummary,
} from '../../../sdk/index.ts';
import type { JobOutput } from './job-output.ts';
import { failureHints, judgeExit, type Verdict } from './judge-exit.ts';
import { timeLimit } from './limits.ts';
import { describeExit, report, type Report } from './report.ts';

const MAX_TITLE_CHARS = 100;
/** Of a job's last output, this much comes unasked with the news of its end. */
const MAX_NEWS_CHARS = 6000;
/** A run that has nothing else to do waits for a job for this many default timeouts. */
const TIMEOUTS_TO_WAIT = 5;
const STOPPED = { model: 'Stopped.', person: 'The user stopped it.' };

export interface JobSource {
  /** What bash runs. */
  line: string;
  /** What the model wrote. */
  label: string;
  confinement: PermissionLevel;
  hasTerminal: boolean;
  /** A `result` was asked for in the foreground. A `service` is there to be used, and not expected to end. */
  purpose: 'result' | 'background' | 'service';
  command: RunningCommand;
  output: JobOutput;
  /** That of the agent which started it. */
  host: Host;
  callId: string;
  startedAt: number;
}

/** One background command. */
export class Job {
  readonly id: number;
  readonly source: JobSource;
  readonly title: string;
  /** Settles once `verdict` is set. */
  readonly ended: Promise<void>;
  verdict: Required<Verdict> | undefined;
  /** What has been typed since the last Enter. */
  openLine = '';
  readonly #work: BackgroundWork;
  readonly #listed: ListedTask;
  #stoppedBy: keyof typeof STOPPED | undefined;
  #end: Pick<TaskSummary, 'state' | 'endedAt' | 'detail'> | undefined;
  #hasReadEnd = false;

  /** They go with the news of its end, and with the first read after that. */
  readonly #endNotes = lazy(async () => {
    const { command, output, hasTerminal } = this.source;
    const notes = command.takeNotes();
    return this.verdict?.isFailure ? [...notes, ...(await failureHints(command, output.peek(), hasTerminal))] : notes;
  });

  constructor(id: number, source: JobSource) {
    const { label, purpose, host, command } = source;
    const text = label.trim().replaceAll(/\s+/g, ' ');
    this.id = id;
    this.source = source;
    this.title = shorten(text, MAX_TITLE_CHARS);
    this.#work = host.conversation.beginBackgroundWork({
      label: `Job ${id} (${this.title})`,
      isAwaited: purpose === 'result',
      maxWaitMs: purpose === 'service' ? 0 : TIMEOUTS_TO_WAIT * timeLimit(undefined, host.workspace.env),
    });
    this.ended = command.finished.then((exit) => this.#conclude(exit));
    const { callId, startedAt } = source;
    this.#listed = host.tasks.add({
      summary: () => ({
        id: `job${id}`,
        kind: 'job',
        title: this.title,
        callId,
        startedAt,
        state: 'running',
        ...this.#end,
      }),
      output: () => source.output.tail.text(),
      stop: () => this.#stopFor('person'),
    });
  }

  /** Whether its end starts a turn. */
  get wakes(): boolean {
    return this.#work.wakes;
  }

  get status(): string {
    return this.verdict?.text ?? 'Running.';
  }

  /** Its new output and its status, followed by `notes`. */
  async read(reader: Reader, notes: string[] = []): Promise<Report> {
    const { command, output } = this.source;
    const outcome = `Job ${this.id}: ${this.status}`;
    if (this.verdict === undefined)
      return report(output.take(), [this.status, ...command.takeNotes(), ...notes], outcome);
    this.#withdrawNews(reader);
    const endNotes = this.#hasReadEnd ? [] : await this.#endNotes();
    this.#hasReadEnd = true;
    return report(output.take(), [this.status, ...endNotes, ...notes], outcome);
  }

  async stop(reader: Reader): Promise<Report> {
    this.#withdrawNews(reader);
    await this.#stopFor('model');
    return this.read(reader);
  }

  async #stopFor(asker: keyof typeof STOPPED): Promise<void> {
    this.#stoppedBy ??= asker;
    await this.source.command.stop();
    await this.ended;
  }

  /** What a subagent sees of its parent's job is still news to the parent. */
  #withdrawNews({ host, isSubagent }: Reader): void {
    if (!isSubagent || host === this.source.host) this.#work.withdraw();
  }

  async #conclude(exit: Exit): Promise<void> {
    const { line, confinement, output, host } = this.source;
    const stoppedBy = this.#stoppedBy;
    if (!stoppedBy) output.end();
    const { isFailure, text = describeExit(exit) } = stoppedBy
      ? { isFailure: false, text: STOPPED[stoppedBy] }
      : await judgeExit({ line, confinement, exit, output: output.peek() }, host);
    this.verdict = { isFailure, text };
    const state = stoppedBy ? 'stopped' : isFailure ? 'failed' : 'done';
    this.#end = { state, endedAt: Date.now(), detail: isFailure ? text : undefined };
    this.#listed.changed();
    // A subagent may stop its parent's job, and that is a reason to wake the parent.
    this.#work.end(text, () => this.#news(), stoppedBy === 'model' ? 'done' : state);
  }

  async #news(): Promise<BackgroundReport> {
    const { output, purpose, host } = this.source;
    const notes = await this.#endNotes();
    const unread = output.peek();
    // A cut through a secret would leave a part that is no longer recognised.
    const text = unread.trim() === '' ? '' : host.secrets.mask(report(unread, []).content);
    if (purpose === 'result' || text.length <= MAX_NEWS_CHARS) return { output: text, notes };
    const tail = text.slice(-MAX_NEWS_CHARS).replace(/^.{0,200}\n/, '');
    const more = `This is the end of its output. bash {"job":${this.id},"command":""} reads all that is unread.`;
    return { output: tail.toWellFormed(), notes: [...notes, more] };
  }
}

interface Reader {
  host: Host;
  isSubagent?: boolean;
}
