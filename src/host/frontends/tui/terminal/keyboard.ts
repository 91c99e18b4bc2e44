import { decodePrintableKey, StdinBuffer } from '../toolkit.ts';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** Bracketed paste, and the kitty keyboard protocol, with which a terminal can tell Shift-Enter from Enter. */
const MODES_ON = '\x1b[?2004h\x1b[>5u';
const MODES_OFF = '\x1b[<u\x1b[?2004l';
/** How long a lone Esc waits for the rest of a sequence, which a network may deliver late. */
const ESCAPE_WAIT_MS = process.env.SSH_TTY ? 50 : 10;
/** The pieces of one unmarked paste come closer together than this. */
const PASTE_GAP_MS = 15;

export function asPaste(text: string): string {
  return PASTE_START + text + PASTE_END;
}

export function pastedText(key: string): string | undefined {
  return key.startsWith(PASTE_START) ? key.slice(PASTE_START.length, -PASTE_END.length) : undefined;
}

/** The character that a key types, if it types one. */
export function typedText(key: string): string | undefined {
  return decodePrintableKey(key) ?? (/^\P{Cc}+$/u.test(key) ? key : undefined);
}

/** Turns the terminal's input into single keys. A paste is one key. */
export class Keyboard {
  readonly #keys = new StdinBuffer({ escapeTimeout: ESCAPE_WAIT_MS });
  readonly #onKey: (key: string) => void;
  #isOn = false;
  #inMarkedPaste = false;
  #unmarkedPaste: { text: string; timer: NodeJS.Timeout } | undefined;

  constructor(onKey: (key: string) => void) {
    this.#onKey = onKey;
    this.#keys.on('data', onKey).on('paste', (text) => {
      this.#inMarkedPaste = false;
      onKey(asPaste(text));
    });
  }

  start(): void {
    this.#isOn = true;
    process.stdin.setRawMode(true).setEncoding('utf8').on('data', this.#read).resume();
    process.stdout.write(MODES_ON);
  }

  stop(): void {
    if (!this.#isOn) return;
    this.#isOn = false;
    this.#keys.clear();
    process.stdout.write(MODES_OFF);
    process.stdin.off('data', this.#read).pause().setRawMode(false);
  }

  readonly #read = (chunk: string): void => {
    this.#inMarkedPaste ||= (this.#keys.getBuffer() + chunk).includes(PASTE_START);
    // Nobody types Enter and more text within one read, so that is a paste from a terminal that does not mark them.
    const isUnmarkedPaste = !this.#inMarkedPaste && !chunk.includes('\x1b') && /[\r\n]\t*\P{Cc}/u.test(chunk);
    if (isUnmarkedPaste || this.#unmarkedPaste) this.#gatherPaste(chunk);
    else this.#keys.process(chunk);
  };

  #gatherPaste(chunk: string): void {
    clearTimeout(this.#unmarkedPaste?.timer);
    const text = (this.#unmarkedPaste?.text ?? '') + chunk;
    const deliver = (): void => {
      // Timers run before input is read, so a busy moment must not pass for the end of the paste.
      if (this.#unmarkedPaste?.text !== text) return;
      this.#unmarkedPaste = undefined;
      this.#onKey(asPaste(text));
    };
    this.#unmarkedPaste = { text, timer: setTimeout(() => setImmediate(deliver), PASTE_GAP_MS) };
  }
}
