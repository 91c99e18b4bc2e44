// A line ends in a checksum. One that is as claw wrote it needs no schema, and validating was half the work of a resume.
import { crc32 } from 'node:zlib';
import { parseObject } from '../../lib/json.ts';

const SUM_KEY = ',"sum":';

export function toLine(record: object): string {
  const body = JSON.stringify(record).slice(0, -1);
  return `${body}${SUM_KEY}${crc32(body)}}\n`;
}

/** The line's record, if it is as claw wrote it or else passes `isValid`. */
export function fromLine<T>(line: string, isValid: (value: unknown) => value is T): T | undefined {
  const record = parseObject(line);
  if (record === undefined) return undefined;
  const { sum } = record;
  delete record.sum;
  const isIntact = sum === crc32(line.slice(0, line.lastIndexOf(SUM_KEY)));
  return isIntact || isValid(record) ? (record as T) : undefined;
}
