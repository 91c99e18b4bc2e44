import fs from 'node:fs';
import net from 'node:net';

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;
const CHUNK_BYTES = 65_536;
/** The most that a pipe holds. What comes after that much is from the background, and may never end. */
const PIPE_CAPACITY = 1_048_576;

/** The named pipe that carries one command's output, so that what an earlier command left running cannot mix in. */
export class OutputPipe {
  readonly #fd: number;
  /** Held so that the pipe does not report its end before the command has opened it. */
  readonly #writer: number;
  readonly #socket: net.Socket;
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  #onOutput: ((chunk: Uint8Array) => void) | undefined;

  /** `onFree` is called once nothing writes to the pipe any more. */
  constructor(file: string, onOutput: (chunk: Uint8Array) => void, onFree: () => void) {
    this.#onOutput = onOutput;
    this.#fd = fs.openSync(file, O_RDONLY | O_NONBLOCK);
    this.#writer = fs.openSync(file, O_WRONLY | O_NONBLOCK);
    const onread = { buffer: this.#buffer, callback: (length: number) => this.#deliver(length) };
    this.#socket = new net.Socket({ fd: this.#fd, readable: true, writable: false, onread });
    this.#socket.on('error', () => {}).on('close', onFree);
  }

  /** Delivers what is still in the pipe. Later output is read and dropped, so that its writer does not block or die. */
  finish(): void {
    fs.closeSync(this.#writer);
    if (this.#drain() === 'ended') this.#socket.destroy();
    else this.#socket.unref();
    this.#onOutput = undefined;
  }

  #drain(): 'ended' | 'open' {
    if (this.#socket.destroyed) return 'ended';
    try {
      for (let total = 0; total < PIPE_CAPACITY;) {
        const length = fs.readSync(this.#fd, this.#buffer);
        if (length === 0) return 'ended';
        this.#deliver(length);
        total += length;
      }
    } catch {
      // EAGAIN: it is empty, but something holds it open.
    }
    return 'open';
  }

  #deliver(length: number): true {
    this.#onOutput?.(Buffer.copyBytesFrom(this.#buffer, 0, length));
    return true;
  }
}
