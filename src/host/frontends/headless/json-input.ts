import { addAbortSignal } from 'node:stream';
import * as z from 'zod';
import { parseJsonAs } from '../../../lib/schema/parse-json.ts';
import type { Prompt } from '../../session/contract.ts';

const base64 = { type: z.literal('base64'), data: z.string() };
const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('image'),
    source: z.object({ ...base64, media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']) }),
  }),
  z.object({ type: z.literal('document'), source: z.object({ ...base64, media_type: z.literal('application/pdf') }) }),
]);
const userLine = z.object({
  type: z.literal('user'),
  message: z.object({ content: z.union([z.string(), z.array(block)]) }),
});

const MAX_LINE_BYTES = 64 * 2 ** 20;
const EXAMPLE = '{"type":"user","message":{"role":"user","content":"Hello"}}';

/** The prompts of `--input-format stream-json`, one JSON object a line. */
export async function* readJsonPrompts(signal: AbortSignal): AsyncGenerator<Prompt, void> {
  let number = 0;
  try {
    for await (const line of linesOf(addAbortSignal(signal, process.stdin))) {
      number++;
      if (line.trim() !== '') yield promptIn(line.trim(), number);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** readline has no limit, and also ends a line at U+2028, which JSON may hold unescaped. */
async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<string, void> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (let chunk of input) {
    for (let end = chunk.indexOf('\n'); end !== -1; end = chunk.indexOf('\n')) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]).toString();
      [parts, bytes, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
    parts.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_LINE_BYTES)
      throw new Error('A line of stdin is over 64 MB. Name large files in the prompt instead.');
  }
  yield Buffer.concat(parts).toString();
}

function promptIn(line: string, number: number): Prompt {
  const complaint = `Line ${number} of stdin is not a user message such as ${EXAMPLE}:`;
  const { content } = parseJsonAs(userLine, () => line, complaint).message;
  if (typeof content === 'string') return { text: content };
  const last = content.findLast((part) => part.type === 'text');
  return { text: last?.text ?? '', blocks: content.filter((part) => part !== last) };
}
