import type { SecretsApi } from '../../../sdk/index.ts';

const [LINE_FEED, CARRIAGE_RETURN] = [0x0a, 0x0d];
/** Of a line that never ends, only this much is held back. */
const KEPT_BYTES = 2 ** 13;

/**
 * Passes a command's output on in whole lines. A line that is read before its end is masked as one text all the same,
 * since neither half of a secret would be recognised alone.
 */
export class OpenLine {
  readonly #secrets: SecretsApi;
  #pass: (chunk: Uint8Array) => void;
  #line = Buffer.alloc(0);
  /** What has been passed on of `#line`, with its masks. */
  #shown = '';

  constructor(secrets: SecretsApi, pass: (chunk: Uint8Array) => void) {
    this.#secrets = secrets;
    this.#pass = pass;
  }

  passTo(pass: (chunk: Uint8Array) => void): void {
    this.#pass = pass;
  }

  write(chunk: Uint8Array): void {
    const bytes = Buffer.concat([this.#line, chunk]);
    const lastEnd = Math.max(bytes.lastIndexOf(LINE_FEED), bytes.lastIndexOf(CARRIAGE_RETURN)) + 1;
    const end = bytes.length - lastEnd > 2 * KEPT_BYTES ? bytes.length - KEPT_BYTES : lastEnd;
    this.#line = bytes.subarray(end);
    if (end > 0) this.#passWhole(bytes.subarray(0, end));
  }

  /** Passes on the unfinished line, which may be a prompt. */
  flush(): void {
    const text = new TextDecoder().decode(this.#line, { stream: true });
    if (text !== '') this.#passMasked(this.#secrets.maskUnfinished(text));
  }

  /** The command has written all that it meant to. */
  end(): void {
    this.#passWhole(this.#line);
    this.#line = Buffer.alloc(0);
  }

  #passWhole(bytes: Buffer): void {
    if (this.#shown === '') return this.#pass(bytes);
    const end = bytes.findIndex((byte) => byte === LINE_FEED || byte === CARRIAGE_RETURN) + 1 || bytes.length;
    this.#passMasked(this.#secrets.mask(bytes.toString('utf8', 0, end)));
    this.#shown = '';
    this.#pass(bytes.subarray(end));
  }

  /** If the rest has changed how the start is masked, the line is given again from its start. */
  #passMasked(line: string): void {
    this.#pass(Buffer.from(line.startsWith(this.#shown) ? line.slice(this.#shown.length) : `\n${line}`));
    this.#shown = line;
  }
}
