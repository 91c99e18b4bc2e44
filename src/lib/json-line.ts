/** JSON may hold these as they are, but Node's readline and Python's splitlines end a line at them. */
const OTHER_LINE_ENDS = /[\u0085\u2028\u2029]/g;

/** A value as JSON that every reader takes for one line. */
export function jsonLine(value: object): string {
  const escaped = (end: string): string => `\\u${end.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value).replaceAll(OTHER_LINE_ENDS, escaped)}\n`;
}
