import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadBuffer, serializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import type { Child } from '../../../sdk/index.ts';

const MAX_MESSAGE_MB = 32;
const STDERR_KEPT = 8000;
const LAST_WORDS = 400;
/** How long a server has to leave by itself once its input has ended, or its last words have to arrive. */
const GRACE_MS = 100;

/** MCP over a child's stdio. The client's own transport would start the process outside claw's process trees. */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone, once it is. */
  failure: string | undefined;

  readonly #child: Child;
  readonly #buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MB * 2 ** 20 });
  #stderr = '';

  constructor(child: Child) {
    this.#child = child;
  }

  async start(): Promise<void> {
    const { stdin, stdout, stderr } = this.#child;
    // A broken pipe means that the server has gone, which its exit reports better.
    stdin.on('error', () => {});
    stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    stderr.setEncoding('utf8').on('data', (text: string) => (this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT)));
    void this.#reportExit();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    await Promise.race([this.#child.exited, sleep(GRACE_MS, undefined, { ref: false })]);
    await this.#child.stop();
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.failure ??= `it sent a message of more than ${MAX_MESSAGE_MB} MB`;
      return void this.#child.stop();
    }
    for (let message = this.#next(); message !== null; message = this.#next()) this.onmessage?.(message);
  }

  #next(): JSONRPCMessage | null {
    for (;;) {
      try {
        return this.#buffer.readMessage();
      } catch {
        // Many servers log to stdout. A line that is not a message is passed over.
      }
    }
  }

  async #reportExit(): Promise<void> {
    const { stdout, stderr, exited } = this.#child;
    const { exitCode, failure } = await exited;
    const drained = [stdout, stderr].map((pipe) => finished(pipe).catch(() => {}));
    await Promise.race([Promise.all(drained), sleep(GRACE_MS, undefined, { ref: false })]);
    // The frames of a stack would push out the message above them.
    const lines = this.#stderr.split('\n').filter((line) => !/^\s+at /.test(line));
    const lastWords = lines.join(' ').replaceAll(/\s+/g, ' ').trim().slice(-LAST_WORDS).toWellFormed();
    this.failure ??= `${failure ?? `it exited with code ${exitCode}`}${lastWords && `, saying: ${lastWords}`}`;
    this.onclose?.();
  }
}
