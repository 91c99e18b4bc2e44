import { createInterface } from 'node:readline';
import * as z from 'zod';
import { messageOf } from '../../../sdk/errors.ts';
import type { Prompt } from '../../contract.ts';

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

/** The prompts of `--input-format stream-json`, one JSON object a line. */
export async function* readJsonPrompts(signal: AbortSignal): AsyncGenerator<Prompt, void> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity, signal })) {
    number++;
    if (line.trim() !== '') yield parseLine(line.trim(), number);
  }
}

function parseLine(line: string, number: number): Prompt {
  try {
    const { content } = userLine.parse(JSON.parse(line)).message;
    if (typeof content === 'string') return { text: content };
    const last = content.findLast((part) => part.type === 'text');
    return { text: last?.text ?? '', blocks: content.filter((part) => part !== last) };
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    const example = '{"type":"user","message":{"role":"user","content":"Hello"}}';
    throw new Error(`Line ${number} of stdin is not a user message such as ${example}:\n${cause}`, { cause: error });
  }
}
