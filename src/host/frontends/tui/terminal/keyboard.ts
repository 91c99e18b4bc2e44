import { decodePrintableKey, matchesKey, StdinBuffer, type KeyId } from '../toolkit.ts';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** How long a lone Esc waits for the rest of a sequence, which a network may deliver late. */
const ESCAPE_WAIT_MS = process.env.SSH_TTY ? 50 : 10;
/** A person's keys come further apart than this. */
const KEY_GAP_MS = 15;
/** A paste with no marks is over after this long a pause. */
const PASTE_GAP_MS = 80;
const TEXT_AFTER_ENTER = /[\r\n]\t*\P{Cc}/u;
/** The kitty protocol tells these keys from the controls that they are in any other terminal. */
const USUAL_CONTROLS: [KeyId, string][] = [
  ['ctrl+h', '\x7f'],
  ['ctrl+i', '\t'],
  ['ctrl+m', '\r'],
  ['ctrl+[', '\x1b'],
  ['ctrl+shift+-', '\x1f'],
  ['ctrl+backspace', '\x17'],
];
/** Some terminals send Alt with an arrow as Esc and then the arrow, which must not interrupt a turn. */
const ALT_ARROWS = new Map(['A', 'B', 'C', 'D'].map((arrow) => [`\x1b\x1b[${arrow}`, `\x1b[1;3${arrow}`]));
/** With extended keys on, tmux may spell a pasted line break as Ctrl-J. */
const SPELLED_NEWLINE = '\x1b[106;5u';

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
    this.#keys
      .on('data', (key) => onKey(usualKey(key)))
      .on('paste', (text) => {
        this.#inMarkedPaste = false;
        onKey(asPaste(text.replaceAll(SPELLED_NEWLINE, '\n')));
      });
  }

  /** Nobody types Enter within a moment of other text. It waits, since it may be inside a paste that has no marks. */
  readonly read = (chunk: string): void => {
    const isBurst = chunk.length > 1 || Date.now() - this.#readAt < KEY_GAP_MS;
    this.#readAt = Date.now();
    if (this.#held || (isBurst && !this.#inMarkedPaste && /[\r\n]/.test(beforeEscape(this.#keys.getBuffer() + chunk))))
      this.#hold(chunk);
    else this.#splitKeys(ALT_ARROWS.get(chunk) ?? chunk);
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

function usualKey(key: string): string {
  const isKitty = key.startsWith('\x1b[') && key.endsWith('u');
  return (isKitty && USUAL_CONTROLS.find(([name]) => matchesKey(key, name))?.[1]) || key;
}

function beforeEscape(text: string): string {
  return text.split('\x1b', 1)[0] ?? '';
}
