/**
 * Cuts a stream of UTF-8 into lines. Node's readline would hold a line of any length, and would also end one at a
 * carriage return or at U+2028, which JSON may hold unescaped.
 */
export class LineSplitter {
  readonly #separator: number;
  #pending: Buffer[] = [];
  #pendingBytes = 0;

  constructor(separator = '\n') {
    this.#separator = separator.charCodeAt(0);
  }

  /** The size of the line that has not ended yet, for the caller to bound. */
  get pendingBytes(): number {
    return this.#pendingBytes;
  }

  /** The lines that this chunk completes, without their separators. */
  *push(chunk: Buffer): Generator<string, undefined> {
    let start = 0;
    for (let end = chunk.indexOf(this.#separator); end !== -1; end = chunk.indexOf(this.#separator, start)) {
      if (this.#pendingBytes === 0) yield chunk.toString('utf8', start, end);
      else yield this.flush(chunk.subarray(start, end));
      start = end + 1;
    }
    if (start === chunk.length) return;
    this.#pending.push(chunk.subarray(start));
    this.#pendingBytes += chunk.length - start;
  }

  /** Forgets all but the end of the pending line. */
  keepLast(bytes: number): void {
    if (this.#pendingBytes <= bytes) return;
    this.#pending = [Buffer.concat(this.#pending).subarray(-bytes)];
    this.#pendingBytes = bytes;
  }

  /** Ends the pending line, and returns it. */
  flush(ending: Buffer = Buffer.alloc(0)): string {
    const line = Buffer.concat([...this.#pending, ending]).toString();
    this.#pending = [];
    this.#pendingBytes = 0;
    return line;
  }
}

/** Every line of some bytes, which need not fit in one string. After a last line break comes an empty line. */
export function* linesIn(bytes: Buffer): Generator<string, undefined> {
  const splitter = new LineSplitter();
  yield* splitter.push(bytes);
  yield splitter.flush();
}

/** Each line with its line break. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
