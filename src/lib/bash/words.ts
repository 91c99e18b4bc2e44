import type { CommandArgument, WordPart } from 'unbash';

export interface ShellWord {
  /** As it was typed. */
  text: string;
  /** Without its quotes. Expansions stay as they were typed. */
  value: string;
  /** The start of the value, up to the first expansion. For a word with none, all of it. */
  known: string;
  /** Whether the shell expands it into something that cannot be told from the text. */
  dynamic: boolean;
}

export function plainWord(value: string): ShellWord {
  return { text: value, value, known: value, dynamic: false };
}

/** Stands for arguments that arrive at run time, as those of xargs do. */
export const UNKNOWN_WORD: ShellWord = { text: '$_', value: '$_', known: '', dynamic: true };

export function toWord(node: CommandArgument): ShellWord {
  if (node.type === 'Assignment') {
    const start = `${node.name}${node.append ? '+' : ''}=`;
    if (node.value.type !== 'Word' || node.index) return { ...plainWord(node.text), known: node.name, dynamic: true };
    const { value, known, dynamic } = toWord(node.value);
    return { text: node.text, value: start + value, known: start + known, dynamic };
  }
  const parts = (node.parts ?? []).flatMap((part): readonly WordPart[] =>
    part.type === 'DoubleQuoted' || part.type === 'LocaleString' ? part.parts : [part],
  );
  const texts = parts.map((part) =>
    part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted' ? part.value : undefined,
  );
  const expansion = texts.indexOf(undefined);
  const known = expansion === -1 ? node.value : texts.slice(0, expansion).join('');
  return { text: node.text, value: node.value, known, dynamic: expansion !== -1 };
}
