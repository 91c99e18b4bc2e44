import fs from 'node:fs';
import { openToRead } from '../../../lib/files/disk.ts';
import { encodingOf } from '../../../lib/files/file-text.ts';
import type { ToolContext } from '../../../sdk/index.ts';
import { withoutPartialEnd, withoutPartialStart } from '../files/partial-words.ts';
import type { GrepInput } from './grep-input.ts';
import { isMisnamed, ripgrep } from './ripgrep.ts';

interface LineSearch {
  input: GrepInput;
  /** The pattern and its flags. */
  args: string[];
  files: string[];
  /** The search stops once it has this many rows. */
  count: number;
}

/** A matching line, a line of context, or with no `line` a remark on a file that matches. */
export interface Hit {
  file: string;
  line?: number;
  isContext?: boolean;
  text: string;
}

const FILES_PER_RUN = 500;
const MAX_COLUMNS = 500;
const WINDOW_LEAD = 150;
/** A match is `path␀line:column:offset:text`, and a line of context is `path␀line-offset-text`. */
const ROW = /(?<file>[^\0]*)\0(?<line>\d+)(?::(?<column>\d+):(?<offset>\d+):|-\d+-)(?<text>[^\n]*)\n/gy;
const BINARY_NOTICE = /^([^\0\n]*): (?:WARNING: stopped searching )?binary file .*\n/gm;
const CUT_NOTICE = / \[\.\.\. (?:\d+ more match(?:es)?|omitted end of long line)\]$/;

/** The matching lines of some files, in order. */
export async function matchingLines({ input, args, files, count }: LineSearch, context: ToolContext): Promise<Hit[]> {
  const [before, after] = [input['-B'] ?? input['-C'] ?? 0, input['-A'] ?? input['-C'] ?? 0];
  const format = ['--with-filename', '--line-number', '--column', '--byte-offset', '--no-context-separator'];
  const bounds = ['--threads=1', `--max-count=${count}`, `--max-columns=${MAX_COLUMNS}`, '--max-columns-preview'];
  const around = [`--before-context=${before}`, `--after-context=${after}`];
  const rows: Hit[] = [];

  for (let from = 0; from < files.length && rows.length < count; from += FILES_PER_RUN) {
    const batch = files.slice(from, from + FILES_PER_RUN);
    // Room for `count` rows of any length. Past it, ripgrep is stopped.
    const maxBytes = Math.min(count * 8192, 64 * 2 ** 20);
    const { stdout, truncated } = await ripgrep(
      [...format, ...bounds, ...around, ...args, '--', ...batch],
      context,
      maxBytes,
    );
    for (const { groups = {} } of stdout.replaceAll(BINARY_NOTICE, '').matchAll(ROW)) {
      if (rows.length >= count) break;
      const { file = '', line, column, offset } = groups;
      const text = lineText(file, groups.text ?? '', Number(offset), Number(column) - 1);
      rows.push({ file, line: Number(line), isContext: column === undefined, text });
    }
    for (const [, file = ''] of stdout.matchAll(BINARY_NOTICE)) rows.push({ file, text: 'binary file matches' });
    for (const file of batch.filter(isMisnamed)) rows.push({ file, text: 'matches, but its name is not UTF-8' });
    if (truncated && rows.length < count) throw new Error('The offset is too deep. Narrow the pattern or path.');
  }
  return rows;
}

/** ripgrep shows the start of a long line. When the match lies further on, the text around it is read from the file. */
function lineText(file: string, printed: string, lineOffset: number, column: number): string {
  const text = printed.replace(/\r$/, '');
  if (!CUT_NOTICE.test(text)) return text;
  const head = withoutPartialEnd(text.replace(CUT_NOTICE, ''));
  if (!(column > MAX_COLUMNS - WINDOW_LEAD)) return `${head}…`;
  const fd = openToRead(file);
  try {
    const bytesAt = (position: number, length: number): Buffer => {
      const buffer = Buffer.alloc(length);
      return buffer.subarray(0, fs.readSync(fd, buffer, 0, length, position));
    };
    const { name, bom } = encodingOf(bytesAt(0, 3));
    // The offsets are those of the text as UTF-8.
    if (name !== 'utf-8') return `${head}… [the match is near column ${column + 1}]`;
    const position = bom.length + lineOffset + column - WINDOW_LEAD;
    const [window = '', nextLine] = bytesAt(position, MAX_COLUMNS).toString().split(/\r?\n/, 2);
    const shown = withoutPartialStart(window.replaceAll(/^\ufffd+|\ufffd+$/g, ''));
    const isCut = nextLine === undefined && fs.fstatSync(fd).size > position + MAX_COLUMNS;
    return `…${isCut ? withoutPartialEnd(shown) : shown}…`;
  } finally {
    fs.closeSync(fd);
  }
}
