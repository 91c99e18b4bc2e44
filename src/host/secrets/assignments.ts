// Finds the secrets of variables that claw does not know, as `env` prints them, or `git diff` an old .env file.
import { isSecretName } from '../../lib/text/secret-names.ts';
import type { Span } from './spans.ts';
import { isDistinctive, looksRandom } from './values.ts';
import { secretsIn } from './variables.ts';

/** The sign comes first, so that the search goes from one to the next. A colour code may stand before the name. */
const ASSIGNMENT = /=(?<=(?:\b|\[\d{0,2}m)([A-Z][A-Z\d_]{2,80}|_authToken)=)/g;
const RANDOM_VALUE = /(["']?)([\w+/-]{16,}=*)(?![\w+/.(-])/y;
/** A diff's sign, a line number, a path or `export` may come before an entry. */
const BEFORE_ENTRY = /^[\s:#+m-]?$/;
const VALUE = /"([^"\r\n]*)"|'([^'\r\n]*)'|[^\s\p{Cc}]*/uy;
const LINE_END = /[ \t]*(?:$|(?<=[ \t])#|\p{Cc}\[)/muy;
/** What a shell would expand. */
const EXPANSION = /^\$[\w@*]{1,20}$|\$[A-Za-z_]{3}|\$[({]|`/;
/** A call, an index, a list, a member or a constant, or a statement that goes on. */
const CODE =
  /^[\w.]+[([].*[)\]]$|^[([{<"']|^[a-z]{1,2}["']|^[A-Za-z_]+(\.[A-Za-z_]\w*)+$|^[A-Z]+(_[A-Z\d]+)+$|[,;\\([{]$/;
const MAX_VALUE_CHARS = 4000;

export function findAssignments(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { 1: name = '', index } of text.matchAll(ASSIGNMENT)) {
    const start = index + 1;
    if (isSecretName(name)) spans.push(...randomValueAt(text, start, name));
    if (start < done || !BEFORE_ENTRY.test(text[index - name.length - 1] ?? '')) continue;
    VALUE.lastIndex = start;
    const { 0: written = '', 1: double, 2: single } = VALUE.exec(text) ?? [];
    done = LINE_END.lastIndex = start + written.length;
    if (written.length > MAX_VALUE_CHARS || !LINE_END.test(text)) continue;
    if ((double ?? single) === undefined && CODE.test(written) && !looksRandom(written)) continue;
    for (const { value, needsName } of secretsIn({ name, value: double ?? single ?? written })) {
      const at = written.indexOf(value);
      const isLiteral = single !== undefined || !EXPANSION.test(value) || looksRandom(value);
      if (at !== -1 && isLiteral && needsName !== true && isDistinctive(value)) {
        spans.push({ start: start + at, end: start + at + value.length, name });
      }
    }
  }
  return spans;
}

/** A random value counts in the middle of a line too. */
function randomValueAt(text: string, start: number, name: string): Span[] {
  RANDOM_VALUE.lastIndex = start;
  const [all = '', quote = '', value = ''] = RANDOM_VALUE.exec(text) ?? [];
  return looksRandom(value) ? [{ start: start + quote.length, end: start + all.length, name }] : [];
}
