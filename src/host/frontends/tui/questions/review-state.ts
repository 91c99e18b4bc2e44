import type { Rejection, ReviewItem } from '../../../../sdk/index.ts';

/** A line of the list: a group's heading, an item, or one of an item's hunks. */
export interface ReviewRow {
  items: number[];
  heading?: string;
  hunk?: number;
}

export type Verdict = 'keep' | 'reject' | 'mixed';

interface ReviewPart {
  isRejected: boolean;
  reason?: string;
}

/** What is kept and what is rejected so far, and where the cursor is. */
export class ReviewState {
  readonly #items: ReviewItem[];
  /** For each item, one for each hunk. An item without hunks has one for itself. */
  readonly #parts: ReviewPart[][];
  readonly #expanded = new Set<number>();
  #rows: ReviewRow[] = [];
  #cursor = 0;

  constructor(items: ReviewItem[]) {
    this.#items = items;
    this.#parts = items.map(({ hunks, isRejected }) =>
      Array.from({ length: hunks.length || 1 }, () => ({ isRejected })),
    );
    this.#layOut(0);
  }

  get rows(): readonly ReviewRow[] {
    return this.#rows;
  }

  get cursor(): number {
    return this.#cursor;
  }

  get current(): ReviewRow {
    return this.#rows[this.#cursor] ?? this.all;
  }

  get all(): ReviewRow {
    return { items: [...this.#items.keys()] };
  }

  move(by: number): void {
    this.#cursor = Math.max(0, Math.min(this.#rows.length - 1, this.#cursor + by));
  }

  /** Shows or hides the hunks of the item under the cursor. */
  expand(isOpen: boolean): void {
    const { items, heading } = this.current;
    const [item = 0] = items;
    if (heading !== undefined || (this.#parts[item]?.length ?? 0) < 2 || isOpen === this.#expanded.has(item)) return;
    if (isOpen) this.#expanded.add(item);
    else this.#expanded.delete(item);
    this.#layOut(item);
    if (isOpen) this.move(1);
  }

  verdictOf(row: ReviewRow): Verdict {
    const parts = this.#partsOf(row);
    if (parts.every(({ isRejected }) => isRejected)) return 'reject';
    return parts.some(({ isRejected }) => isRejected) ? 'mixed' : 'keep';
  }

  /** The reason that all of a row has. */
  reasonOf(row: ReviewRow): string | undefined {
    const reasons = new Set(this.#partsOf(row).map(({ reason }) => reason));
    return reasons.size === 1 ? [...reasons][0] : undefined;
  }

  toggle(row: ReviewRow): void {
    if (this.verdictOf(row) === 'reject') this.keep(row);
    else for (const part of this.#partsOf(row)) part.isRejected = true;
  }

  keep(row: ReviewRow): void {
    for (const part of this.#partsOf(row)) Object.assign(part, { isRejected: false, reason: undefined });
  }

  reject(row: ReviewRow, reason: string): void {
    for (const part of this.#partsOf(row)) Object.assign(part, { isRejected: true, reason: reason || undefined });
  }

  rejections(): Rejection[] {
    return this.#parts.flatMap((parts, item): Rejection[] => {
      const isWhole = parts.every(({ isRejected, reason }) => isRejected && reason === parts[0]?.reason);
      if (isWhole) return [{ item, reason: parts[0]?.reason }];
      return parts.flatMap(({ isRejected, reason }, hunk) => (isRejected ? { item, hunk, reason } : []));
    });
  }

  #partsOf({ items, hunk }: ReviewRow): ReviewPart[] {
    const parts = items.flatMap((item) => this.#parts[item] ?? []);
    return hunk === undefined ? parts : parts.slice(hunk, hunk + 1);
  }

  #layOut(cursorOn: number): void {
    const groups = Map.groupBy(this.#items.keys(), (item) => this.#items[item]?.group);
    const rowsOf = (item: number): ReviewRow[] => {
      const hunks = this.#expanded.has(item) ? [...(this.#parts[item]?.keys() ?? [])] : [];
      return [{ items: [item] }, ...hunks.map((hunk) => ({ items: [item], hunk }))];
    };
    this.#rows = [...groups].flatMap(([heading, items]) => [
      ...(heading === undefined ? [] : [{ items, heading }]),
      ...items.flatMap(rowsOf),
    ]);
    this.#cursor = this.#rows.findIndex(({ items, heading }) => heading === undefined && items[0] === cursorOn);
  }
}
