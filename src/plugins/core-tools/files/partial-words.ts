// Half of a secret is not recognized as one, so a line is not cut inside a word. A longer run than this is no word.
const AT_END = /(?<![\w!#$%&*+./=?@^~-])[\w!#$%&*+./=?@^~-]{3,128}$/;
const AT_START = /^[\w!#$%&*+./=?@^~-]{3,128}(?![\w!#$%&*+./=?@^~-])/;

export function withoutPartialEnd(text: string): string {
  return text.replace(AT_END, '');
}

export function withoutPartialStart(text: string): string {
  return text.replace(AT_START, '');
}

/** A line as a result shows it, cut at about `maxChars`. */
export function shortLine(line: string, maxChars: number): string {
  const whole = line.trimEnd();
  return (whole.length > maxChars ? `${withoutPartialEnd(whole.slice(0, maxChars))}…` : whole).toWellFormed();
}
