/** The command that a prompt starting with `!` runs. A Markdown image, which is often pasted, is none. */
export function shellLineOf(text: string): string | undefined {
  return /^!(?!\[[^\s[])\s*(\S.*)/s.exec(text)?.[1];
}
