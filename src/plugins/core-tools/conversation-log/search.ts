import { runWithin } from '../../../lib/async/time-limit.ts';
import { escapeRegExp } from '../../../lib/text/strings.ts';
import { resultText, type TranscriptEntry } from '../../../sdk/index.ts';
import { headingOf } from './heading.ts';

const MAX_ENTRIES = 20;
const MAX_LINES_AN_ENTRY = 4;
/** The characters of a long line that are shown on each side of a match's start. */
const AROUND_CHARS = 120;
/** A pattern runs on claw's own thread, so it gets this much text at a time, and this long for it. */
const BATCH_CHARS = 250_000;
const BATCH_LIMIT_MS = 500;

export interface Query {
  pattern: string;
  /** The last entry to search. */
  upTo: number;
  /** Its calls and results only repeat other entries, so they do not match. */
  ownTool: string;
}

interface Candidate {
  number: number;
  heading: string;
  text: string;
}

/** The matching lines of the newest entries that have any. */
export async function searchEntries(
  entries: AsyncIterable<TranscriptEntry>,
  query: Query,
  signal: AbortSignal,
): Promise<string> {
  const regex = compile(query.pattern);
  let total = 0;
  let newest: Candidate[] = [];
  for await (const batch of batches(entries, query, signal)) {
    const found = runWithin(BATCH_LIMIT_MS, () =>
      batch.flatMap((one) => (one.text.search(regex) === -1 ? [] : { ...one, text: matchingLines(one.text, regex) })),
    );
    if (found === undefined) {
      throw new Error('The pattern takes too long. Use plain words, with no leading .* and no nested repeats.');
    }
    total += found.length;
    newest = [...newest, ...found].slice(-MAX_ENTRIES);
  }
  const [oldest] = newest;
  if (oldest === undefined) return 'Nothing in the conversation matches.';
  const older = total - newest.length;
  return [
    ...newest.toReversed().map(({ heading, text }) => `${heading}\n${text}`),
    ...(older > 0 ? [`${older} older entries match. Search on with entry: ${oldest.number - 1}.`] : []),
    'To read an entry whole, give its number and no pattern.',
  ].join('\n\n');
}

/** Code such as `call(` is no valid expression, and means itself. */
function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern.replace(/^\(\?i\)/, ''), 'gim');
  } catch {
    return new RegExp(escapeRegExp(pattern), 'gim');
  }
}

async function* batches(
  entries: AsyncIterable<TranscriptEntry>,
  { upTo, ownTool }: Query,
  signal: AbortSignal,
): AsyncGenerator<Candidate[], void> {
  let batch: Candidate[] = [];
  let chars = 0;
  for await (const entry of entries) {
    signal.throwIfAborted();
    if (entry.number > upTo) break;
    if (entry.call?.tool === ownTool) continue;
    const text = resultText(entry.content.filter(({ callOf }) => callOf !== ownTool));
    batch.push({ number: entry.number, heading: headingOf(entry), text });
    chars += text.length;
    if (chars < BATCH_CHARS) continue;
    yield batch;
    [batch, chars] = [[], 0];
  }
  yield batch;
}

function matchingLines(text: string, regex: RegExp): string {
  const lines: string[] = [];
  regex.lastIndex = 0;
  for (let match = regex.exec(text); match !== null; match = regex.exec(text)) {
    if (lines.length === MAX_LINES_AN_ENTRY) return `${lines.join('\n')}\n(and more)`;
    const { index } = match;
    const before =
      text
        .slice(Math.max(0, index - AROUND_CHARS), index)
        .split('\n')
        .at(-1) ?? '';
    const [after = ''] = text.slice(index, index + AROUND_CHARS).split('\n', 1);
    const lead = before.length === AROUND_CHARS ? `(offset ${index - AROUND_CHARS}) …` : '';
    lines.push(`${lead}${before}${after}${after.length === AROUND_CHARS ? '…' : ''}`);
    regex.lastIndex = index + Math.max(1, after.length);
  }
  return lines.join('\n');
}
