export function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** Whether lines end in a carriage return alone, as on the classic Mac OS and in some spreadsheets' exports. */
export function hasOnlyCr(text: string | Buffer): boolean {
  return !text.includes('\n') && text.includes('\r');
}

/** For the text of such a file, and for what the model writes about it. */
export function crToLf(text: string): string {
  return text.replaceAll(/\r\n?/g, '\n');
}

export function lfToCr(text: string): string {
  return text.replaceAll('\n', '\r');
}

/** A file's lines, as a read numbers them. After a final line break comes an empty one. */
export function splitLines(text: string): string[] {
  return text.split(hasOnlyCr(text) ? '\r' : '\n');
}
