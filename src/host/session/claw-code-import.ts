import fs from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../../sdk/errors.ts';
import type { AssistantBlock, JsonObject } from '../../sdk/index.ts';
import type { Fact } from './entries.ts';
import { NO_SPENDING } from '../../sdk/spending.ts';

const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.string() }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    output: z.string(),
    is_error: z.boolean().default(false),
  }),
]);
const count = z.number().default(0);
const message = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  blocks: z.array(block),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      cache_creation_input_tokens: count,
      cache_read_input_tokens: count,
    })
    .nullish(),
});
const conversation = z.object({ version: z.literal(1), messages: z.array(message) });

type StoredMessage = z.output<typeof message>;

/** The facts in a conversation that Claw Code stored in its version 1 format. */
export function importClawCode(file: string): Fact[] {
  // Claw Code may use a call's id again, which the API refuses.
  const ids = new Map<string, string>();
  return read(file).flatMap((stored, index) =>
    stored.role === 'assistant' ? [replyFrom(stored, index, ids)] : userFactsFrom(stored, ids),
  );
}

function read(file: string): StoredMessage[] {
  try {
    return conversation.parse(JSON.parse(new TextDecoder().decode(fs.readFileSync(file)))).messages;
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`${file} is neither a claw session (.jsonl) nor a Claw Code conversation of version 1:\n${cause}`, {
      cause: error,
    });
  }
}

function replyFrom({ blocks, usage }: StoredMessage, index: number, ids: Map<string, string>): Fact {
  const content = blocks.flatMap((part, position): AssistantBlock[] => {
    if (part.type !== 'tool_use') return part.type === 'text' ? [part] : [];
    const id = ids.has(part.id) || !/^[\w-]+$/.test(part.id) ? `imported_${index}_${position}` : part.id;
    ids.set(part.id, id);
    return [{ ...part, id, input: parseInput(part.input) }];
  });
  const stopReason = content.some((part) => part.type === 'tool_use') ? 'tool_use' : 'end_turn';
  const spending = { usage: usage ?? NO_SPENDING.usage, costUsd: usage ? null : 0 };
  return { type: 'reply', reply: { id: `imported_${index}`, model: 'imported', content, stopReason, ...spending } };
}

function userFactsFrom({ role, blocks }: StoredMessage, ids: Map<string, string>): Fact[] {
  return blocks.flatMap((part): Fact[] => {
    if (part.type === 'tool_use') return [];
    if (part.type === 'text')
      return [role === 'user' ? { type: 'prompt', text: part.text, blocks: [] } : { type: 'note', text: part.text }];
    const result = {
      content: [{ type: 'text' as const, text: part.output }],
      isError: part.is_error,
      views: [],
      durationMs: 0,
    };
    return [{ type: 'result', callId: ids.get(part.tool_use_id) ?? part.tool_use_id, summary: '', result }];
  });
}

/** An input that is not a JSON object is kept as text, since the API takes only objects. */
function parseInput(text: string): JsonObject {
  try {
    return z.record(z.string(), z.json()).parse(JSON.parse(text));
  } catch {
    return { raw: text };
  }
}
