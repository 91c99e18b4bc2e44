import { dim, green, red, unstyled, type Style } from '../style.ts';
import { revealed, wrapIndented } from '../text.ts';

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const STYLES: Record<string, Style> = { '+': green, '-': red, ' ': unstyled };

export interface DiffLine {
  /** `+`, `-` or a space. Empty for a note, such as the gap between two hunks. */
  sign: string;
  number: number;
  text: string;
}

/** The lines of a unified diff, each with its number in the file. The headers that only repeat the path are left out. */
export function diffLines(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let position: { before: number; after: number } | undefined;
  for (const line of patch.trimEnd().split(/\r?\n/)) {
    const [header, before, after] = HUNK_HEADER.exec(line) ?? [];
    const sign = line.charAt(0);
    if (header !== undefined) {
      if (position) lines.push({ sign: '', number: 0, text: '⋮' });
      position = { before: Number(before), after: Number(after) };
    } else if (position && sign in STYLES) {
      lines.push({ sign, number: sign === '-' ? position.before : position.after, text: line.slice(1) });
      if (sign !== '+') position.before++;
      if (sign !== '-') position.after++;
    } else {
      if (line.startsWith('diff ')) position = undefined;
      if (!/^(---|\+\+\+|===|index |Index: |diff |$)/.test(line)) lines.push({ sign: '', number: 0, text: line });
    }
  }
  return lines;
}

export function diffRows(lines: DiffLine[], width: number): string[] {
  const digits = String(lines.reduce((most, line) => Math.max(most, line.number), 0)).length;
  return lines.flatMap(({ sign, number, text }) => {
    const style = STYLES[sign] ?? dim;
    return wrapIndented(revealed(text), width - digits - 3).map((row, index) => {
      const label = index === 0 && sign !== '' ? String(number) : '';
      return `${dim(label.padStart(digits))} ${style(`${sign.padEnd(1)} ${row}`)}`;
    });
  });
}

export function diffStat(lines: DiffLine[]): string {
  const count = (sign: string): number => lines.filter((line) => line.sign === sign).length;
  return `${green(`+${count('+')}`)} ${red(`-${count('-')}`)}`;
}
