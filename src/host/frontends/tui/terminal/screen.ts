import { fit } from '../text.ts';
import { CURSOR_MARKER, FAKE_CURSOR_END, FAKE_CURSOR_START, visibleWidth } from '../toolkit.ts';

export interface Output {
  columns: number;
  rows: number;
  write(text: string): unknown;
}

const FRAME_MS = 50;
/** A window that is dragged reports many sizes, and drawing for one that has passed would misplace the live area. */
const RESIZE_SETTLE_MS = 40;

const BEGIN_FRAME = '\x1b[?2026h\x1b[?25l';
const END_FRAME = '\x1b[?2026l';
const SHOW_CURSOR = '\x1b[?25h';
const ERASE_ROW = '\x1b[2K';
const ERASE_BELOW = '\x1b[J';

/** Prints finished lines once, into the terminal's own scrollback, and redraws only the live rows below them. */
export class Screen {
  readonly #output: Output;
  readonly #liveRows: (width: number, height: number) => string[];
  #unprinted: string[] = [];
  #drawn: string[] = [];
  #cursor = { row: 0, column: 0 };
  #paused = false;
  #resizing = false;
  #drawnAt = 0;
  #timer: NodeJS.Timeout | undefined;

  /** The real cursor goes where `liveRows` puts CURSOR_MARKER. */
  constructor(output: Output, liveRows: (width: number, height: number) => string[]) {
    this.#output = output;
    this.#liveRows = liveRows;
  }

  get width(): number {
    return this.#output.columns || 80;
  }

  get height(): number {
    return this.#output.rows || 24;
  }

  /** A line may be of any width: the terminal wraps it. */
  print(lines: readonly string[]): void {
    for (const line of lines) this.#unprinted.push(closed(line));
    this.drawSoon();
  }

  /** Draws with the next frame, so that any number of changes cost one write. */
  drawSoon(): void {
    this.#timer ??= setTimeout(() => this.draw(), Math.max(0, this.#drawnAt + FRAME_MS - Date.now()));
  }

  draw(): void {
    if (this.#resizing) return;
    this.#cancelTimer();
    // One row is kept free, so that the live area never scrolls its own top out of reach.
    if (!this.#paused) this.#paint(this.#liveRows(this.width, Math.max(1, this.height - 1)));
  }

  resized(): void {
    this.#cancelTimer();
    this.#resizing = true;
    this.#timer = setTimeout(() => {
      this.#followReflow();
      this.draw();
    }, RESIZE_SETTLE_MS);
  }

  /** Prints what is left and removes the live area, so that another program may use the terminal. */
  pause(): void {
    if (this.#paused) return;
    this.#cancelTimer();
    if (this.#resizing) this.#followReflow();
    this.#paused = true;
    this.#paint([CURSOR_MARKER]);
  }

  resume(): void {
    this.#paused = false;
    this.draw();
  }

  #cancelTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /** A narrower terminal has wrapped the rows above the cursor, which moves the top of the live area away from it. */
  #followReflow(): void {
    const above = this.#drawn.slice(0, this.#cursor.row);
    this.#cursor.row = above.reduce((sum, row) => sum + Math.max(1, Math.ceil(visibleWidth(row) / this.width)), 0);
    this.#drawn = [];
    this.#resizing = false;
  }

  #paint(marked: string[]): void {
    const visible = marked.slice(-Math.max(1, this.height - 1));
    const caretRow = visible.findIndex((row) => row.includes(CURSOR_MARKER));
    const caretColumn = visibleWidth(visible[caretRow]?.split(CURSOR_MARKER)[0] ?? '');
    const cursor = { row: caretRow === -1 ? visible.length - 1 : caretRow, column: caretColumn };
    const rows = visible.map((row) => closed(fit(unmarked(row), this.width)));

    const changes = this.#changesTo(rows);
    if (changes === '' && cursor.row === this.#cursor.row && cursor.column === this.#cursor.column) return;
    const placeCursor = `${moveRows(cursor.row - this.#cursor.row)}\x1b[${cursor.column + 1}G`;
    this.#output.write(BEGIN_FRAME + changes + placeCursor + (caretRow === -1 ? '' : SHOW_CURSOR) + END_FRAME);
    this.#unprinted = [];
    this.#drawn = rows;
    this.#cursor = cursor;
    this.#drawnAt = Date.now();
  }

  /** What turns the drawn rows into these. It tracks the row on which it leaves the cursor. */
  #changesTo(rows: string[]): string {
    const goTo = (row: number): string => {
      const move = `${moveRows(row - this.#cursor.row)}\r`;
      this.#cursor.row = row;
      return move;
    };
    if (this.#unprinted.length > 0 || rows.length !== this.#drawn.length) {
      const text = goTo(0) + ERASE_BELOW + [...this.#unprinted, ...rows].join('\r\n');
      this.#cursor.row = rows.length - 1;
      return text;
    }
    return rows.map((row, index) => (row === this.#drawn[index] ? '' : goTo(index) + ERASE_ROW + row)).join('');
  }
}

function moveRows(count: number): string {
  return count === 0 ? '' : `\x1b[${Math.abs(count)}${count < 0 ? 'A' : 'B'}`;
}

/** A style that wrapping left open must not reach the next row that happens to be drawn. */
function closed(row: string): string {
  return row.includes('\x1b') ? `${row}\x1b[0m` : row;
}

/** The library's editors pad their rows and mark a cursor of their own, which the real one replaces. */
function unmarked(row: string): string {
  return row.replace(CURSOR_MARKER, '').replace(FAKE_CURSOR_START, '').replace(FAKE_CURSOR_END, '').trimEnd();
}
