import { stripVTControlCharacters } from 'node:util';

/** Text that a terminal shows and cannot obey: no escape sequences, and no controls but tab and newline. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\t\n]/gu, '');
}
