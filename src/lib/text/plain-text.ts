import { stripVTControlCharacters } from 'node:util';

/** Text that a terminal shows and cannot obey: no escape sequences, and no controls but tab and newline. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\t\n]/gu, '');
}

/** One line in which the characters that could hide or fake a part of it are spelled out. */
export function spelledOut(text: string): string {
  return text.replaceAll(/[\p{Cc}\p{Cf}]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
