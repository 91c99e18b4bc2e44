/** A run of backticks that nothing in the text can close. */
export function backticksAround(text: string, least: number): string {
  return '`'.repeat(text.matchAll(/`+/g).reduce((longest, [run]) => Math.max(longest, run.length + 1), least));
}

/** A Markdown code block that shows the text as it is. */
export function fenced(text: string, language = ''): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
