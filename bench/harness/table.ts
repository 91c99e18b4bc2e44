import { table } from '../../scripts/markdown-table.ts';
import { median } from './numbers.ts';

/** Measured values, by what each measures. Less is better. */
export type Figures = Record<string, number>;

interface Sample {
  work: string;
  measure: string;
  column: string;
  isInBrackets: boolean;
  value: number;
}

function medianOf(samples: Sample[], column: string, isInBrackets: boolean): number | undefined {
  const matching = samples.filter((sample) => sample.column === column && sample.isInBrackets === isInBrackets);
  return matching.length > 0 ? median(matching.map(({ value }) => value)) : undefined;
}

function format(value: number | undefined): string {
  if (value === undefined) return '';
  const digits = value >= 100 || Number.isInteger(value) ? 0 : value >= 1 ? 1 : 2;
  return value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** The best of the other columns divided by the first. */
function leadOf([own, ...others]: (number | undefined)[]): string {
  const best = Math.min(...others.filter((value) => value !== undefined));
  return own && best < Infinity ? (best / own).toFixed(2) : '';
}

/** Gathers the figures of all runs, and prints their medians as Markdown. */
export class FigureTable {
  readonly #columns: string[];
  readonly #hasLead: boolean;
  readonly #samples: Sample[] = [];

  constructor(columns: string[], { hasLead = false } = {}) {
    this.#columns = columns;
    this.#hasLead = hasLead && columns.length > 1;
  }

  /** A cell can have a second figure, in brackets. */
  add(work: string, column: string, figures: Figures, isInBrackets = false): void {
    for (const [measure, value] of Object.entries(figures)) {
      if (!Number.isFinite(value)) throw new Error(`${work}, ${column}: "${measure}" was not measured.`);
      this.#samples.push({ work, measure, column, isInBrackets, value });
    }
  }

  toString(): string {
    const rows = [...Map.groupBy(this.#samples, ({ work }) => work)].flatMap(([work, ofWork]) =>
      [...Map.groupBy(ofWork, ({ measure }) => measure)].map(([measure, samples], index) => {
        const cells = this.#columns.map((column) => {
          const second = format(medianOf(samples, column, true));
          return format(medianOf(samples, column, false)) + (second && ` (${second})`);
        });
        if (this.#hasLead) cells.push(leadOf(this.#columns.map((column) => medianOf(samples, column, false))));
        return [index === 0 ? work : '', measure, ...cells];
      }),
    );
    return table(['Work', 'Measure', ...this.#columns, ...(this.#hasLead ? ['Lead'] : [])], rows, 2);
  }
}
