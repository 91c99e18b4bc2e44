import { decodePrintableKey, StdinBuffer } from '../toolkit.ts';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** How long a lone Esc waits for the rest of a sequence, which a network may deliver late. */
const ESCAPE_WAIT_MS = process.env.SSH_TTY ? 50 : 10;
/** A person's keys come further apart than this. */
const KEY_GAP_MS = 15;
/** A paste with no marks is over after this long a pause. */
const PASTE_GAP_MS = 80;
const TEXT_AFTER_ENTER = /[\r\n]\t*\P{Cc}/u;

export function asPaste(text: string): string {
  return PASTE_START + text + PASTE_END;
}

export function pastedText(key: string): string | undefined {
  return key.startsWith(PASTE_START) ? key.slice(PASTE_START.length, -PASTE_END.length) : undefined;
}

/** Whether a key is neither a control nor a sequence. */
export function isPlainText(key: string): boolean {
  return key >= ' ' && (key < '\x7f' || key >= '\xa0');
}

/** The character that a key types, if it types one. */
export function typedText(key: string): string | undefined {
  return isPlainText(key) ? key : decodePrintableKey(key);
}

/** Turns the terminal's input into single keys. A paste is one key. */
export class Keyboard {
  readonly #keys = new StdinBuffer({ escapeTimeout: ESCAPE_WAIT_MS });
  readonly #onKey: (key: string) => void;
  #inMarkedPaste = false;
  #readAt = 0;
  #held: { text: string; isPaste: boolean; timer: NodeJS.Timeout } | undefined;

  constructor(onKey: (key: string) => void) {
    this.#onKey = onKey;
    this.#keys.on('data', onKey).on('paste', (text) => {
      this.#inMarkedPaste = false;
      onKey(asPaste(text));
    });
  }

  /** Nobody types Enter within a moment of other text. It waits, since it may be inside a paste that has no marks. */
  readonly read = (chunk: string): void => {
    const isHasty = chunk.length > 1 || Date.now() - this.#readAt < KEY_GAP_MS;
    this.#readAt = Date.now();
    if (this.#held || (isHasty && !this.#inMarkedPaste && /[\r\n]/.test(beforeEscape(this.#keys.getBuffer() + chunk))))
      this.#hold(chunk);
    else this.#splitKeys(chunk);
  };

  #splitKeys(text: string): void {
    this.#inMarkedPaste ||= (this.#keys.getBuffer() + text).includes(PASTE_START);
    this.#keys.process(text);
  }

  #hold(chunk: string): void {
    clearTimeout(this.#held?.timer);
    const text = (this.#held?.text ?? '') + chunk;
    const isPaste = this.#held?.isPaste || TEXT_AFTER_ENTER.test(beforeEscape(text));
    const release = (): void => {
      // Timers run before input is read, so a busy moment must not pass for the end of the paste.
      if (this.#held?.text !== text) return;
      this.#held = undefined;
      if (isPaste) this.#onKey(asPaste(text));
      else this.#splitKeys(text);
    };
    this.#held = { text, isPaste, timer: setTimeout(() => setImmediate(release), isPaste ? PASTE_GAP_MS : KEY_GAP_MS) };
  }
}

function beforeEscape(text: string): string {
  return text.split('\x1b', 1)[0] ?? '';
}
