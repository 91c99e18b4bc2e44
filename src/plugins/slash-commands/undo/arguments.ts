import * as z from 'zod';

export interface Switches {
  yes: boolean;
  skipConflicts: boolean;
  skipUnsure: boolean;
}

export const SWITCHES_USAGE = '[--yes] [--skip-conflicts] [--skip-unsure]';
/** In double quotes a word is read as JSON, so that any path can be written. */
const WORD = /"(?:[^"\\]|\\["\\/bfnrtu])*"|'([^']*)'|\S+/g;

export function parseWords(line: string | undefined, usage: string): Switches & { words: string[] } {
  const typed = Array.from(line?.matchAll(WORD) ?? []);
  const flags = typed.map(([word]) => word).filter((word) => word.startsWith('--'));
  const unknown = flags.find((flag) => !SWITCHES_USAGE.includes(`[${flag}]`));
  if (unknown !== undefined) throw new Error(`There is no option ${unknown}. ${usage}`);
  return {
    yes: flags.includes('--yes'),
    skipConflicts: flags.includes('--skip-conflicts'),
    skipUnsure: flags.includes('--skip-unsure'),
    words: typed.filter(([word]) => !flags.includes(word)).map(([word, single]) => single ?? unquoted(word)),
  };
}

function unquoted(word: string): string {
  try {
    return z.string().parse(JSON.parse(word));
  } catch {
    return word;
  }
}
