export function joinTexts(...texts: (string | undefined)[]): string | undefined {
  const present = texts.filter((text) => text !== undefined);
  return present.length === 0 ? undefined : present.join('\n\n');
}

/** The head and tail of a text that is longer than `limit`. */
export function clipText(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(-half)}`.toWellFormed();
}

/** Text that is safe as a file's name. */
export function slug(text: string): string {
  return text.replaceAll(/[^\w-]+/g, '_').slice(-80);
}

/** A pattern that matches just this text. Node 22 has no `RegExp.escape`. */
export function escapeRegExp(text: string): string {
  return text.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

/** The start of a text that is longer than `chars`, with a mark for the rest. */
export function shorten(text: string, chars: number): string {
  return text.length > chars ? `${text.slice(0, chars).toWellFormed()}…` : text;
}

/** The first items of a list, and then one such as `and 3 more` for any others. */
export function firstOf(items: readonly string[], limit: number): string[] {
  return [...items.slice(0, limit), ...(items.length > limit ? [`and ${items.length - limit} more`] : [])];
}

/** As in `a, b and 3 more`. */
export function someOf(names: readonly string[], limit: number): string {
  return names.slice(0, limit).join(', ') + (names.length > limit ? ` and ${names.length - limit} more` : '');
}

/** All of the text, if it has only one. The dot of "e.g." ends none. */
export function firstSentence(text: string): string {
  return /^.*?(?<!\b\w\.\w)[.!?](?=\s)/s.exec(text)?.[0] ?? text;
}
