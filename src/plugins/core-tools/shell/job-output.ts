import type { Host } from '../../../sdk/index.ts';
import { OpenLine } from './open-line.ts';
import { OutputTail } from './output-tail.ts';
import { commandOutput, type CommandOutput } from './output/index.ts';

/** How far back a wait looks for a line that came before it began. */
const RECENT_CHARS = 2 ** 18;

/** What a command printed before it became a job, which the model has. */
export interface EarlierOutput {
  text: string;
  openLine: OpenLine;
}

/** What a job has printed since it was last read. */
export class JobOutput {
  /** Its end, as it was written. */
  recent = '';
  /** When the latest of it came, by `performance.now()`. */
  lastAt = 0;
  readonly listeners: Set<(text: string) => void> = new Set();
  readonly tail: OutputTail;
  readonly #collect: () => CommandOutput;
  readonly #decoder = new TextDecoder();
  readonly #openLine: OpenLine;
  #collector: CommandOutput;
  #peeked = '';

  constructor(host: Host, line: string, earlier?: EarlierOutput) {
    const collect = (chunk: Uint8Array): void => this.#collector.write(chunk);
    earlier?.openLine.passTo(collect);
    this.#openLine = earlier?.openLine ?? new OpenLine(host.secrets, collect);
    this.tail = new OutputTail(earlier?.text ?? '');
    this.#collect = () => commandOutput(host, line);
    this.#collector = this.#collect();
  }

  readonly write = (chunk: Uint8Array): void => {
    const text = this.#decoder.decode(chunk, { stream: true });
    this.#openLine.write(chunk);
    this.tail.write(text);
    this.recent += text;
    if (this.recent.length > 2 * RECENT_CHARS) this.recent = this.recent.slice(-RECENT_CHARS);
    this.lastAt = performance.now();
    for (const listener of this.listeners) listener(text);
  };

  /** The job has ended by itself, so its last line is whole. */
  end(): void {
    this.#openLine.end();
  }

  /** Leaves it unread. */
  peek(): string {
    this.#openLine.flush();
    this.#peeked += this.#collector.finish();
    this.#collector = this.#collect();
    return this.#peeked;
  }

  take(): string {
    const text = this.peek();
    this.#peeked = this.recent = '';
    return text;
  }
}
