import { Keyboard } from './keyboard.ts';
import { Screen } from './screen.ts';

export interface TerminalClient {
  onKey(key: string): void;
  liveRows(width: number, height: number): string[];
}

/** Takes over the process's terminal, and gives it back as it was however the process ends. */
export class Terminal {
  readonly screen: Screen;
  readonly #keyboard: Keyboard;
  /** Whether another program has the terminal, and so the keys that send signals. */
  isLent = false;
  #isDrawDue = false;
  #isClosed = false;

  constructor(client: TerminalClient) {
    this.screen = new Screen(process.stdout, (width, height) => client.liveRows(width, height));
    this.#keyboard = new Keyboard((key) => {
      client.onKey(key);
      this.#drawAfterInput();
    });
  }

  open(): void {
    // The monitor runs before a crash is reported, so that the report is not drawn over.
    process.on('exit', this.#release).on('uncaughtExceptionMonitor', this.#release);
    process.stdout.on('resize', this.#resized);
    this.#take();
  }

  close(): void {
    this.#isClosed = true;
    process.off('exit', this.#release).off('uncaughtExceptionMonitor', this.#release);
    process.stdout.off('resize', this.#resized);
    this.#release();
  }

  /** Lets another program use the terminal. What is printed meanwhile waits. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    this.#release();
    this.isLent = true;
    try {
      return await use();
    } finally {
      this.isLent = false;
      if (!this.#isClosed) this.#take();
    }
  }

  /** Stops the job, as Ctrl-Z does outside raw mode. */
  suspend(): void {
    this.#release();
    // The signal stops this process before the call returns. Where no shell could resume it, the system drops the signal.
    process.kill(0, 'SIGTSTP');
    this.#take();
    // A resize is not reported to a stopped job.
    process.kill(process.pid, 'SIGWINCH');
  }

  #take(): void {
    this.#keyboard.start();
    this.screen.resume();
  }

  readonly #release = (): void => {
    this.screen.pause();
    this.#keyboard.stop();
  };

  readonly #resized = (): void => this.screen.resized();

  /** An echo does not wait for the next frame, and all the keys of one read share it. */
  #drawAfterInput(): void {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    queueMicrotask(() => {
      this.#isDrawDue = false;
      this.screen.draw();
    });
  }
}
