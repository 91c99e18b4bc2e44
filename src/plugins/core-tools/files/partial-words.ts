// Half of a secret is not recognized as one, so a line is not cut inside a word. A longer run than this is no word.
const AT_END = /(?<![\w!#$%&*+./=?@^~-])[\w!#$%&*+./=?@^~-]{3,128}$/;
const AT_START = /^[\w!#$%&*+./=?@^~-]{3,128}(?![\w!#$%&*+./=?@^~-])/;

export function withoutPartialEnd(text: string): string {
  return text.replace(AT_END, '');
}

export function withoutPartialStart(text: string): string {
  return text.replace(AT_START, '');
}
