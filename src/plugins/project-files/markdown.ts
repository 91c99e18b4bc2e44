/** A fenced block, which runs to the end if it is never closed, or a code span. */
const CODE = /^[ \t]*(`{3,}|~{3,}(?!~))[^`\n]*\n[^]*?(?:^[ \t]*\1[`~]*[ \t]*$|(?![^]))|(`{1,2})[^`\n]+\2/;
const CODE_OR_COMMENT = new RegExp(`${CODE.source}|^<!--(?:(?!<!--)[^])*?-->\\n?`, 'gm');
/** Chinese and Japanese put no space beside their punctuation. */
const MENTION = /(?<=^|[\s(*（。，、；：])@(?<name>(?:\\ |[^\s`。，、；：！？])+)/;
const CODE_OR_MENTION = new RegExp(`${CODE.source}|${MENTION.source}`, 'gm');
const CLOSING_PUNCTUATION = /(?<![.,;:!?)）*"'])[.,;:!?)）*"']+$/;

/** Comments on lines of their own are notes for people. */
export function withoutComments(text: string): string {
  if (!text.includes('<!--')) return text;
  return text.replaceAll(CODE_OR_COMMENT, (match) => (match.startsWith('<!--') ? '' : match));
}

/** Each `@name` outside code, once. Some are people or packages, and not files. */
export function mentionsIn(text: string): string[] {
  if (!text.includes('@')) return [];
  const names = text
    .matchAll(CODE_OR_MENTION)
    .map(({ groups }) => groups?.name?.replace(CLOSING_PUNCTUATION, '').replace(/#.*/, '').replaceAll('\\ ', ' ') ?? '')
    .filter((name) => name !== '');
  return [...new Set(names)];
}
