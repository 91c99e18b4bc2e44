import type { Readable, Writable } from 'node:stream';
import { LineSplitter } from '../../lib/text/lines.ts';
import { TREE_FUNCTIONS } from './process-tree.ts';

/** An event is a few characters long. More than this is noise from a command that writes to the wrong descriptor. */
const LONGEST_EVENT = 16_384;

export type EventListener = (kind: string, id: number, value: string) => void;

/** A long-lived shell that reads its script from claw. It answers in events: `<kind> <id> <value>`, ended by a NUL. */
export class RemoteShell {
  readonly #stdin: Writable;
  readonly #waiting = new Map<number, (succeeded: boolean) => void>();
  #nextId = 1;
  #ended = false;

  constructor({ stdin, stdout }: { stdin: Writable; stdout: Readable }, onEvent?: EventListener) {
    this.#stdin = stdin.on('error', () => this.end());
    const events = new LineSplitter('\0');
    stdout.on('data', (chunk: Buffer) => {
      for (const event of events.push(chunk)) {
        const [, kind = '', id, value = ''] = /(pid|exit|done) (\d+) (.*)$/s.exec(event) ?? [];
        if (kind === 'done') this.#settle(Number(id), value === '0');
        else onEvent?.(kind, Number(id), value);
      }
      events.keepLast(LONGEST_EVENT);
    });
    this.send(TREE_FUNCTIONS);
  }

  get isIdle(): boolean {
    return this.#waiting.size === 0;
  }

  send(script: string): void {
    if (!this.#ended) this.#stdin.write(`${script}\n`);
  }

  /** Runs a script beside whatever else the shell is doing. Resolves to whether it succeeded. */
  run(script: string): Promise<boolean> {
    if (this.#ended) return Promise.resolve(false);
    const id = this.#nextId++;
    this.send(`{ (${script}\n) </dev/null >/dev/null 2>&1; printf 'done ${id} %s\\0' $?; } &`);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** Ends the script, and fails what is unanswered. */
  end(): void {
    this.#ended = true;
    this.#stdin.end();
    for (const id of this.#waiting.keys()) this.#settle(id, false);
  }

  #settle(id: number, succeeded: boolean): void {
    this.#waiting.get(id)?.(succeeded);
    this.#waiting.delete(id);
  }
}
