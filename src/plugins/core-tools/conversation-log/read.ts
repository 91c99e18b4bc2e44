import { resultText, type ContentBlock, type TranscriptEntry } from '../../../sdk/index.ts';
import { headingOf } from './heading.ts';

const PAGE_CHARS = 20_000;
/** The entries after the first are only its context, so they do not fill a whole page. */
const FOLLOWING_CHARS = 6000;

/** One page: the first entry at or after `from`, with its images and documents, and the next ones that fit whole. */
export async function readEntries(
  entries: AsyncIterable<TranscriptEntry>,
  { from, offset }: { from: number; offset: number },
  signal: AbortSignal,
): Promise<ContentBlock[]> {
  let page = '';
  let media: ContentBlock[] = [];
  let last = 0;
  const finish = (footer: string): ContentBlock[] => [{ type: 'text', text: `${page}\n\n${footer}` }, ...media];
  for await (const entry of entries) {
    signal.throwIfAborted();
    last = entry.number;
    if (entry.number < from) continue;
    const text = resultText(entry.content);
    if (page !== '') {
      if (page.length + text.length > FOLLOWING_CHARS) return finish(`Go on with entry: ${entry.number}.`);
      page += `\n\n${headingOf(entry)}\n${text}`;
      continue;
    }
    if (offset > text.length)
      throw new Error(`Entry ${entry.number} has only ${text.length} characters. Lower offset.`);
    const end = offset + PAGE_CHARS;
    page = `${headingOf(entry)}\n${text.slice(offset, end)}`;
    if (offset === 0) media = entry.content.filter(({ type }) => type !== 'text');
    if (end < text.length) return finish(`Go on with entry: ${entry.number}, offset: ${end}.`);
  }
  if (page === '') throw new Error(`There is no entry ${from}. The last is ${last}.`);
  return finish('That is the end of the conversation.');
}
