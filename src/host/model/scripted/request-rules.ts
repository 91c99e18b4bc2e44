import * as z from 'zod';

const block = z.looseObject({
  type: z.string(),
  id: z.string().optional(),
  text: z.string().optional(),
  tool_use_id: z.string().optional(),
  signature: z.string().optional(),
  is_error: z.boolean().optional(),
});
const blocks = z.union([
  z.string().transform((text): z.output<typeof block>[] => [{ type: 'text', text }]),
  z.array(block),
]);

export const requestBody = z.looseObject({
  model: z.string(),
  max_tokens: z.number(),
  system: blocks.default([]),
  tools: z.array(z.looseObject({ name: z.string(), defer_loading: z.boolean().optional() })).default([]),
  messages: z.array(z.object({ role: z.enum(['user', 'assistant', 'system']), content: blocks })).min(1),
});
export type RequestBody = z.output<typeof requestBody>;

/** What a thinking signature and a cache entry depend on: all that comes before message `count`. */
export function boundPrefix({ system, tools, messages }: RequestBody, count: number = messages.length): string {
  const loaded = tools.filter((tool) => !tool.defer_loading);
  const history = messages.slice(0, count).flatMap(({ role, content }) => content.map((part) => [role, part]));
  return JSON.stringify([system, loaded, history], (key, value: unknown) =>
    key === 'cache_control' ? undefined : value,
  );
}

/** The messages without the system's own, which may come anywhere among them. */
export function turnsOf({ messages }: RequestBody): RequestBody['messages'] {
  return messages.filter(({ role }) => role !== 'system');
}

/** Why the Messages API would refuse this history, if it would. */
export function historyProblem(body: RequestBody): string | undefined {
  const messages = turnsOf(body);
  const used = new Set<string | undefined>();
  let awaited: (string | undefined)[] = [];
  for (const { content } of messages) {
    if (content.length === 0) return 'a message is empty';
    if (content.some((part) => part.type === 'text' && !part.text?.trim())) return 'a text block is blank';
    const answered = content.filter((part) => part.type === 'tool_result').map((part) => part.tool_use_id);
    if (answered.length !== awaited.length || awaited.some((id) => !answered.includes(id))) {
      return 'each tool_use needs exactly one tool_result, in the next message';
    }
    if (content.slice(0, answered.length).some((part) => part.type !== 'tool_result')) return 'results must come first';
    const problem = content.map((part) => resultProblem(part, body)).find(Boolean);
    if (problem !== undefined) return problem;
    awaited = content.filter((part) => part.type === 'tool_use').map((part) => part.id);
    for (const id of awaited) if (used.size === used.add(id).size) return `the tool_use id ${id} is repeated`;
  }
  return messages.at(-1)?.role === 'user' ? undefined : 'the last message must be from the user';
}

function resultProblem(part: z.output<typeof block>, { tools }: RequestBody): string | undefined {
  if (part.type !== 'tool_result') return undefined;
  const content = blocks.parse(part.content ?? []);
  if (part.is_error && content.some(({ type }) => type !== 'text')) return 'an error result may hold only text';
  const references = content.filter(({ type }) => type === 'tool_reference');
  if (references.length > 0 && references.length < content.length) return 'tool references must be alone in a result';
  const isListed = references.every(({ tool_name }) => tools.some(({ name }) => name === tool_name));
  return isListed ? undefined : 'a tool reference names no listed tool';
}
