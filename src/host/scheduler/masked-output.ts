import { StringDecoder } from 'node:string_decoder';
import type { Condense, OutputCollector } from '../../sdk/index.ts';
import type { Secrets } from '../secrets/index.ts';
import { replaceSpans } from '../secrets/spans.ts';
import { BoundedOutput, DEFAULT_OUTPUT_CHARS, MIN_CONDENSED_CHARS } from './output.ts';

const BLOCK_CHARS = 2 ** 16;
/** Each block is searched along with this much on either side, so a secret on its edge is seen whole. */
const OVERLAP_CHARS = 2 ** 13;

/** Masks long output before it is cut or saved. Other output comes back as it is, and is masked with its result. */
export class MaskedOutput implements OutputCollector {
  readonly #secrets: Secrets;
  readonly #output: BoundedOutput;
  readonly #limit: number;
  readonly #decoder = new StringDecoder();
  #text = '';
  /** How much of the start of `#text` has been passed on already. */
  #done = 0;

  constructor(secrets: Secrets, dir: string, limit: number = DEFAULT_OUTPUT_CHARS) {
    this.#secrets = secrets;
    this.#output = new BoundedOutput(dir, limit);
    this.#limit = limit;
  }

  write(chunk: Uint8Array | string): void {
    this.#text += typeof chunk === 'string' ? chunk : this.#decoder.write(chunk);
    // What is held back must also fill the tail that is shown.
    while (this.#text.length > this.#done + BLOCK_CHARS + Math.max(OVERLAP_CHARS, this.#limit)) {
      const end = this.#done + BLOCK_CHARS;
      const isMidCharacter = (this.#text.codePointAt(end - 1) ?? 0) > 0xffff;
      if (this.#output.isSaving) this.#pass(isMidCharacter ? end + 1 : end);
      else this.#skip(isMidCharacter ? end + 1 : end);
    }
  }

  finish(condense?: Condense): string {
    this.#text += this.#decoder.end();
    const bytes = Buffer.byteLength(this.#text);
    const fits = this.#done === 0 && bytes <= this.#limit;
    // Masking searches the project for .env files, so it waits for the result unless something will be saved.
    if (fits && (bytes <= MIN_CONDENSED_CHARS || condense?.(this.#text, this.#limit) === undefined)) return this.#text;
    this.#pass(this.#text.length);
    return this.#output.finish(condense);
  }

  #pass(wanted: number): void {
    const [done, text] = [this.#done, this.#text.slice(0, wanted + OVERLAP_CHARS)];
    if (done === 0) this.#secrets.expectChanges();
    this.#secrets.refresh(text);
    const spans = this.#secrets.find(text).filter(({ start, end }) => end > done && start < wanted);
    const end = Math.max(wanted, spans.at(-1)?.end ?? 0);
    const shifted = spans.map((span) => ({ ...span, start: Math.max(0, span.start - done), end: span.end - done }));
    this.#output.write(
      replaceSpans(text.slice(done, end), shifted, (value, { name }) => this.#secrets.maskOf(value, name)),
    );
    this.#advance(end);
  }

  /** The middle of a flood is neither shown nor saved, so it is not searched. */
  #skip(end: number): void {
    this.#output.skip(Buffer.byteLength(this.#text.slice(this.#done, end)));
    this.#advance(end);
  }

  #advance(end: number): void {
    this.#done = Math.min(end, OVERLAP_CHARS);
    this.#text = this.#text.slice(end - this.#done);
  }
}

/** A text within the limit, with its secrets masked, and the rest of it on disk. */
export function boundText(text: string, secrets: Secrets, dir: string, limit: number = DEFAULT_OUTPUT_CHARS): string {
  const masked = text.length <= limit ? secrets.mask(text) : text;
  if (masked.length <= limit) return masked.toWellFormed();
  const output = new MaskedOutput(secrets, dir, limit);
  output.write(masked);
  return output.finish();
}
