/* oxlint-disable no-control-regex -- This file reads control sequences. */

/** A control sequence with its parameters and final byte, any other escape, or a control that moves the cursor back. */
const CONTROL =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]?|\r+\n?|[\b\x07]/g;
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]P_^X][^\x07\x1b\n]*\x1b?|[ -/]*)$/;
const MAX_SEQUENCE_CHARS = 4096;
/** How much text stays within the cursor's reach. */
const SCREEN_CHARS = 2 ** 14;
const MAX_MOVE = 500;
const LAST_ROW = 49;
/** What is left of a long word whose start was overwritten. It may be most of a secret, which no mask would recognise. */
const REST_OF_WORD = /(?<=[!-~])[!-~]{6,}/y;

/**
 * The text that a terminal would be left with, so a redrawn line or block appears once, in its last state.
 * A screen that is cleared scrolls away instead, and lines never wrap.
 */
export class TerminalText {
  readonly #emit: (text: string) => void;
  /** The whole lines above the cursor, and those below it with the nearest last. */
  #above = '';
  #below: string[] = [];
  #line = '';
  #column = 0;
  /** The cursor's row on the screen, for sequences that name one. */
  #row = 0;
  #unfinished = '';

  constructor(emit: (text: string) => void) {
    this.#emit = emit;
  }

  write(chunk: string): void {
    const all = this.#unfinished + chunk;
    this.#unfinished = UNFINISHED.exec(all.slice(-MAX_SEQUENCE_CHARS))?.[0] ?? '';
    const text = all.slice(0, all.length - this.#unfinished.length);
    let start = 0;
    for (const { 0: control, 1: parameters = '', 2: command, index } of text.matchAll(CONTROL)) {
      this.#print(text.slice(start, index));
      start = index + control.length;
      if (command !== undefined) this.#obey(command, parameters);
      else if (control.endsWith('\n')) this.#print('\n');
      else if (control.startsWith('\r')) this.#column = 0;
      else if (control === '\b') this.#column = Math.max(0, this.#column - 1);
    }
    this.#print(text.slice(start));
  }

  end(): void {
    this.#emit(this.#above + [this.#line, ...this.#below.toReversed()].join('\n'));
  }

  #print(text: string): void {
    let start = 0;
    for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', start)) {
      this.#overwrite(text.slice(start, end));
      this.#moveRows(1);
      this.#column = 0;
      start = end + 1;
      if (this.#below.length > 0 || this.#line !== '') continue;
      // Nothing lies ahead to be overwritten, so the whole lines pass at once.
      const rest = text.lastIndexOf('\n') + 1;
      for (let at = start; at < rest && this.#row < LAST_ROW; at = text.indexOf('\n', at) + 1) this.#row++;
      this.#above += text.slice(start, rest);
      start = rest;
    }
    this.#overwrite(text.slice(start));
    this.#release();
  }

  #overwrite(text: string): void {
    if (text === '') return;
    const [line, column] = [this.#line, this.#column];
    this.#column += text.length;
    if (column === line.length) this.#line += text;
    else if (!line.startsWith(text, column)) {
      REST_OF_WORD.lastIndex = this.#column;
      const after = line.slice(this.#column + (REST_OF_WORD.exec(line)?.[0].length ?? 0));
      this.#line = line.slice(0, column).padEnd(column) + text + (after && after.padStart(line.length - this.#column));
    }
  }

  /** Passes on what the cursor can no longer reach, so that memory stays level. */
  #release(): void {
    if (this.#column > SCREEN_CHARS) {
      this.#emit(this.#above + this.#line.slice(0, this.#column));
      [this.#above, this.#line, this.#column] = ['', this.#line.slice(this.#column), 0];
    } else if (this.#above.length > 2 * SCREEN_CHARS) {
      const end = this.#above.indexOf('\n', this.#above.length - SCREEN_CHARS) + 1;
      this.#emit(this.#above.slice(0, end));
      this.#above = this.#above.slice(end);
    }
  }

  #obey(command: string, parameters: string): void {
    if (!/^[\d;]*$/.test(parameters)) return;
    const [first = 0, second = 0] = parameters.split(';').map((digits) => Math.min(Number(digits), MAX_MOVE));
    const count = Math.max(1, first);
    if ('AF'.includes(command)) this.#moveRows(-count);
    else if ('BE'.includes(command)) this.#moveRows(Math.min(count, LAST_ROW - this.#row));
    else if ('Hfd'.includes(command)) this.#moveRows(Math.min(count - 1, LAST_ROW) - this.#row);
    else if ('JK'.includes(command)) this.#erase(command === 'J', first);

    if ('EF'.includes(command)) this.#column = 0;
    else if (command === 'C') this.#column += count;
    else if (command === 'D') this.#column = Math.max(0, this.#column - count);
    else if (command === 'G') this.#column = count - 1;
    else if ('Hf'.includes(command)) this.#column = Math.max(0, second - 1);
  }

  #erase(isScreen: boolean, part: number): void {
    if (isScreen && part >= 2) return this.#scrollAway();
    if (isScreen && part === 0) this.#below = [];
    if (part === 0) this.#line = this.#line.slice(0, this.#column);
    else this.#line = part === 1 ? this.#line.slice(this.#column + 1).padStart(this.#line.length) : '';
  }

  #scrollAway(): void {
    const rest = [this.#line, ...this.#below.toReversed()].join('\n').trimEnd();
    this.#emit(this.#above + (rest && `${rest}\n`));
    [this.#above, this.#below, this.#line, this.#column, this.#row] = ['', [], '', 0, 0];
  }

  #moveRows(count: number): void {
    this.#row = Math.max(0, Math.min(this.#row + count, LAST_ROW));
    for (; count > 0; count--) {
      this.#above += `${this.#line}\n`;
      this.#line = this.#below.pop() ?? '';
    }
    for (; count < 0 && this.#above !== ''; count++) {
      const start = this.#above.slice(0, -1).lastIndexOf('\n') + 1;
      this.#below.push(this.#line);
      this.#line = this.#above.slice(start, -1);
      this.#above = this.#above.slice(0, start);
    }
  }
}
