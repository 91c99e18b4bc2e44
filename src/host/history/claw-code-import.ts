import * as z from 'zod';
import { parseObject } from '../../lib/json.ts';
import { readJsonAs } from '../../lib/schema/parse-json.ts';
import { NO_SPENDING, type AssistantBlock } from '../../sdk/index.ts';
import type { Fact } from './entries.ts';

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
  const complaint = `${file} is neither a claw session nor a Claw Code conversation of version 1:`;
  const { messages } = readJsonAs(conversation, file, complaint);
  // Claw Code may use a call's id again, which the API refuses.
  const ids = new Map<string, string>();
  return messages.flatMap((stored, index) =>
    stored.role === 'assistant' ? [replyFrom(stored, index, ids)] : userFactsFrom(stored, ids),
  );
}

function replyFrom({ blocks, usage }: StoredMessage, index: number, ids: Map<string, string>): Fact {
  const content = blocks.flatMap((part, position): AssistantBlock[] => {
    if (part.type !== 'tool_use') return part.type === 'text' ? [part] : [];
    const id = ids.has(part.id) || !/^[\w-]+$/.test(part.id) ? `imported_${index}_${position}` : part.id;
    ids.set(part.id, id);
    // The API takes only an object, so any other input is kept as text.
    return [{ ...part, id, input: parseObject(part.input) ?? { raw: part.input } }];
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
