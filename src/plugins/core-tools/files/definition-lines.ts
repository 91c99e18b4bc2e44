// Recognizes the line that starts a definition in most languages, by its look alone, as git does for a hunk's header.
const MAX_CHARS = 300;
const NAME = String.raw`[\p{L}_$#~][\p{L}\p{N}_$.:?!-]*`;
const MODIFIERS = String.raw`(?:(?:[a-z_]+|@\w+|pub\([\w ]+\)) ){0,5}`;
const KEYWORDS =
  'function|def|defp|defmodule|defmacro|func|fn|fun|sub|class|struct|enum|union|interface|trait|impl|module|mod|' +
  'namespace|object|protocol|extension|record|type|macro_rules!';

/** A statement that opens a block much as a definition does. */
const STATEMENT =
  /^(?:if|else|elif|elsif|unless|for|foreach|while|until|do|switch|match|when|case|try|catch|except|with|using|lock|synchronized|return|throw|raise|await|yield|new|go|defer|import|from|assert)(?![\w$])/;

const DEFINITIONS = [
  // def name, pub fn name, func (receiver) name, impl<T> Name
  String.raw`^${MODIFIERS}(?:${KEYWORDS})(?:<[^>]*>)?[ *]+(?:\([^)]*\) (?=\w+[([]))?(?:self\.)?(${NAME})(?: ?[^\p{L} ]| (?:extends|implements|for|do|struct|interface|func|where)\b|$)`,
  // const name = (a) => {, name: function (a) {
  String.raw`^${MODIFIERS}(${NAME})(?: ?:[^=]+)? ?[=:] ?(?:async )?(?:function\b|(?:<.*>)?\(.*=> ?[{(]?$|\w+ =>|\($)`,
  // test('name', () => {
  String.raw`^[\w.]+\(['"\x60]([^'"\x60]+)['"\x60], .*(?:=>|\)) \{$`,
  // int name(int a) {, name() {, and with a type before it also a first line that has no brace yet
  String.raw`^(?:[\w<>[\],.:?@]+[ *&]+)*(${NAME})(?:<[^(]*>)? ?\((?!.*(?:=>|\bfunc(?:tion)?\b))[^;]*\)[^;=()]*\{$`,
  String.raw`^(?:[\w<>[\],.:?]+[ *&]+)+(${NAME})(?:<[^(]*>)?\((?:[^;()]*\)(?: const)?|[^;()]*,)?$`,
].map((source) => new RegExp(source, 'u'));

/** The name that a line defines, if it looks like the start of a definition. */
export function definedName(line: string): string | undefined {
  const text = line.length > MAX_CHARS ? '' : line.trim().replaceAll(/\s+/g, ' ');
  if (STATEMENT.test(text) || /^[*/]/.test(text)) return undefined;
  return DEFINITIONS.values()
    .map((pattern) => pattern.exec(text)?.[1]?.replace(/:+$/, ''))
    .find(Boolean);
}

/** Undefined for a line that says nothing about nesting: a blank one, a comment or a preprocessor line. */
export function indentOf(line: string): number | undefined {
  const indent = line.search(/\S/);
  return indent === -1 || /^(?:\/[/*]|\*(?: |\/|$)|#(?![\w$]+\())/.test(line.slice(indent, indent + 40))
    ? undefined
    : indent;
}

/** The index of the nearest definition that holds the line at `index`, looking no further up than `top`. */
export function enclosingDefinition(lines: string[], index: number, top: number): number | undefined {
  // A blank line belongs with the next.
  let depth =
    lines
      .slice(index, index + 3)
      .join('\n')
      .match(/^[ \t]*(?=\S)/m)?.[0].length ?? 0;
  for (let at = index - 1; at >= top && depth > 0; at--) {
    const line = lines[at]!;
    const indent = indentOf(line);
    // The end of a signature, a brace on its own line and a label stand as far left as the definition does.
    if (indent === undefined || indent >= depth || /^\s*[){]|^\s*(?:\w+:|where)\s*$/.test(line)) continue;
    if (definedName(line) !== undefined) return at;
    depth = indent;
  }
  return undefined;
}
