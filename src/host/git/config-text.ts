// Reads a git config where there is no time to run git. See "Syntax" in git-config(1).

/** A value ends at a comment or a line's end that is neither quoted nor escaped. */
const SETTING = /^[ \t]*(?:\[[^\]\n]*\][ \t]*)?([a-z][a-z\d-]*)[ \t]*=((?:"(?:\\[^]|[^"\\\n])*"|\\[^]|[^"\\#;\n])*)/gim;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', b: '\b', '\n': '' };

/** The values, other than empty ones, of the settings with this name in any section. `name` is in lower case. */
export function valuesOf(name: string, config: string): string[] {
  return [...config.replaceAll('\r\n', '\n').matchAll(SETTING)]
    .filter(([, key]) => key?.toLowerCase() === name)
    .map(([, , value = '']) => unquoted(value.trim()))
    .filter((value) => value !== '');
}

function unquoted(value: string): string {
  return value.replaceAll(/\\[^]|"/g, (part) => ESCAPES[part.slice(1)] ?? part.slice(1));
}
