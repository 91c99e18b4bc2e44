import { readBytes } from '../../../lib/files/disk.ts';
import { decode } from '../../../lib/files/file-text.ts';
import { statOf } from '../../../lib/files/paths.ts';
import { enclosingDefinition } from '../files/definition-lines.ts';
import { pathFrom } from '../files/locate.ts';
import { shortLine } from '../files/partial-words.ts';
import type { GrepInput } from './grep-input.ts';
import type { Hit } from './lines.ts';

/** A larger file is not read again to find definitions. */
const MAX_SOURCE_BYTES = 2 ** 20;
const MAX_DEFINITION_CHARS = 100;

/**
 * A text for each hit, marked as `git grep --heading --show-function` would. From the hit at `start` on, a text also
 * holds the file's name and the enclosing definition, where those are not yet shown.
 */
export function groupedRows(hits: Hit[], start: number, input: GrepInput, cwd: string): string[] {
  const row = (line: number, mark: string, text: string): string =>
    input['-n'] === false ? `${mark}${text}` : `${line}${mark}${text}`;
  const hasContext = Boolean(input['-A'] || input['-B'] || input['-C']);
  let group: { file: string; line: number; source?: string[] } = { file: '', line: 0 };

  return hits.map(({ file, line, isContext, text }, index) => {
    if (index < start) return '';
    if (line === undefined) return `${pathFrom(file, cwd)}: ${text}`;
    const rows: string[] = [];
    if (file !== group.file) {
      group = { file, line: 0 };
      rows.push(pathFrom(file, cwd));
    } else if (hasContext && line > group.line + 1) rows.push('--');
    if (line > group.line + 1 && /^\s|^$/.test(text)) {
      const source = (group.source ??= sourceLines(file));
      const at = enclosingDefinition(source, line - 1, group.line);
      if (at !== undefined) rows.push(row(at + 1, '=', shortLine(source[at]!, MAX_DEFINITION_CHARS)));
    }
    group.line = line;
    return [...rows, row(line, isContext ? '-' : ':', text)].join('\n');
  });
}

function sourceLines(file: string): string[] {
  try {
    return (statOf(file)?.size ?? Infinity) > MAX_SOURCE_BYTES ? [] : decode(readBytes(file)).split('\n');
  } catch {
    // It has gone since the search, whose hits are still worth showing.
    return [];
  }
}
