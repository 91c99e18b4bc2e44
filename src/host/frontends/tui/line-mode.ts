import { createInterface } from 'node:readline';
import type { Question } from '../../../sdk/index.ts';
import type { ChatOptions } from './chat-session.ts';
import { statusRows } from './output/status-line.ts';
import { todoRows } from './output/todos.ts';
import { Transcript } from './output/transcript.ts';
import { createPrompter } from './questions/prompter.ts';
import { onExitSignals } from './terminal/exit-signals.ts';
import { revealed } from './text.ts';
import { TurnController } from './turn-controller.ts';

/** The UI for a terminal that cannot move its cursor: whole lines in and out, and no escape sequences. */
export class LineMode {
  readonly #printer = {
    get width(): number {
      return process.stdout.columns || 80;
    },
    print: (lines: readonly string[]): void => void process.stdout.write(`${lines.join('\n')}\n`),
  };
  readonly #transcript = new Transcript(this.#printer);
  readonly #exit = Promise.withResolvers<number>();
  readonly #early: string[] = [];
  #conversation: TurnController | undefined;
  #takeAnswer: ((line: string | undefined) => void) | undefined;
  #isPrompting = false;
  #wasCancelled = false;

  /** Resolves to the exit code. */
  async run(options: ChatOptions): Promise<number> {
    const input = createInterface({ input: process.stdin, terminal: false });
    input.on('line', (line) => this.#read(line.trim())).on('close', () => this.#exit.resolve(0));
    const stopListening = onExitSignals(this.#exit.resolve, () => this.#cancel());
    void this.#exit.promise.then(() => this.#takeAnswer?.(undefined));
    this.#early.push(...(options.firstPrompts ?? []));
    try {
      const prompter = createPrompter(
        (question, signal) => this.#ask(question, signal),
        () => this.#conversation?.interrupt(),
      );
      const session = await options.open(prompter);
      const conversation: TurnController = new TurnController(session, this.#transcript, {
        // A wake leaves the prompt mark behind.
        changed: () => void (this.#isPrompting &&= conversation.activity === undefined),
        idle: () => this.#promptIfIdle(),
        draft: (text) => this.#transcript.notice('info', `Not sent: ${text}`),
        exit: () => this.#exit.resolve(0),
      });
      conversation.start(this.#early);
      this.#conversation = conversation;
      this.#promptIfIdle();
      const code = await this.#exit.promise;
      this.#conversation = undefined;
      this.#printer.print(['', session.exitMessage?.() ?? '']);
      await conversation.close();
      return code;
    } finally {
      stopListening();
      input.close();
    }
  }

  #read(line: string): void {
    this.#wasCancelled = this.#isPrompting = false;
    if (this.#takeAnswer) return this.#takeAnswer(line);
    if (line !== '' && this.#conversation) this.#conversation.submit(line);
    else if (line !== '') this.#early.push(line);
    this.#promptIfIdle();
  }

  #promptIfIdle(): void {
    if (this.#conversation === undefined || this.#conversation.activity || this.#isPrompting) return;
    const { todos, status } = this.#conversation;
    this.#isPrompting = true;
    this.#transcript.section([...todoRows(todos, this.#printer.width), ...statusRows(status, this.#printer.width)]);
    process.stdout.write('> ');
  }

  /** Returns false for the second Ctrl-C in a row, which exits. */
  #cancel(): boolean {
    if (this.#wasCancelled) return false;
    this.#wasCancelled = true;
    this.#printer.print(['', 'Press ctrl+c again to exit.']);
    this.#conversation?.interrupt();
    this.#takeAnswer?.(undefined);
    return true;
  }

  async #ask(question: Question, signal: AbortSignal): Promise<string[] | undefined> {
    const { choices = [], multiple, allowText, secret } = question;
    if (secret) return undefined;
    const list = choices.map(({ label, description = '' }, index) => `  ${index + 1}. ${label}  ${description}`);
    this.#transcript.question(question);
    this.#transcript.section([question.text, ...list].map(revealed));
    const wanted = choices.length === 0 ? 'Answer' : `Number${multiple ? 's' : ''}${allowText ? ' or text' : ''}`;
    for (;;) {
      process.stdout.write(`${wanted} (empty cancels)> `);
      const line = await this.#nextLine(signal);
      if (!line) return undefined;
      const values = (multiple ? line.split(/[\s,]+/) : [line]).map((word) => choices[Number(word) - 1]?.value);
      if (values.every((value) => value !== undefined)) return values;
      if (allowText || choices.length === 0) return [line];
    }
  }

  #nextLine(signal: AbortSignal): Promise<string | undefined> {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const withdraw = (): void => this.#takeAnswer?.(undefined);
    signal.addEventListener('abort', withdraw);
    this.#takeAnswer = (line) => {
      signal.removeEventListener('abort', withdraw);
      this.#takeAnswer = undefined;
      resolve(line);
    };
    return promise;
  }
}
