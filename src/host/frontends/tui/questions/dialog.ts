import { matchesKey } from '../toolkit.ts';
import { Picker, type PickerQuestion } from './picker.ts';

/** Nobody has read a question this soon, so an answer this soon was meant for something else. */
const GLANCE_MS = 250;
/** Someone who was typing when a question came must pause this long before their keys go to it. */
export const TYPING_PAUSE_MS = 800;

export interface DialogOptions {
  /** `interrupting` is for a question that comes while the person types, and `requested` for one that they opened. */
  arrival: 'requested' | 'unasked' | 'interrupting';
  signal?: AbortSignal;
  changed(): void;
}

/** A question on the screen, which keys that were meant for the editor cannot answer. */
export class Dialog {
  readonly picker: Picker;
  readonly answer: Promise<string[] | undefined>;
  readonly #options: DialogOptions;
  readonly #settle: (answer: string[] | undefined) => void;
  #guard: NodeJS.Timeout | undefined;

  constructor(question: PickerQuestion, options: DialogOptions) {
    const { promise, resolve } = Promise.withResolvers<string[] | undefined>();
    this.#options = options;
    this.#settle = resolve;
    this.picker = new Picker(question, resolve);
    options.signal?.addEventListener('abort', this.dismiss);
    this.answer = promise.finally(() => {
      clearTimeout(this.#guard);
      options.signal?.removeEventListener('abort', this.dismiss);
    });
    if (options.arrival !== 'requested') this.#guardFor(options.arrival === 'unasked' ? GLANCE_MS : TYPING_PAUSE_MS);
  }

  /** Whether keys still go to the editor. */
  get yieldsToEditor(): boolean {
    return this.#guard !== undefined && this.#options.arrival === 'interrupting';
  }

  /** Returns whether it took the key. */
  handleKey(key: string): boolean {
    if (matchesKey(key, 'escape')) {
      this.dismiss();
    } else if (this.yieldsToEditor) {
      this.#guardFor(TYPING_PAUSE_MS);
      return false;
    } else if (this.#guard === undefined || !this.picker.isAnswer(key)) {
      this.picker.handleKey(key);
    }
    return true;
  }

  rows(width: number, maxRows: number): string[] {
    return this.picker.rows(width, maxRows, this.#guard === undefined);
  }

  readonly dismiss = (): void => this.#settle(undefined);

  #guardFor(ms: number): void {
    clearTimeout(this.#guard);
    this.#guard = setTimeout(() => {
      this.#guard = undefined;
      this.#options.changed();
    }, ms);
  }
}
