import * as z from 'zod';

const MAX_BREAKPOINTS = 4;
/** Fields that say how a prompt is handled, and that the model does not read. */
const MARKS = new Set(['cache_control', 'eager_input_streaming']);

const cacheControl = z.looseObject({ ttl: z.enum(['5m', '1h']).optional() }).optional();
const block = z.looseObject({
  type: z.string(),
  id: z.string().optional(),
  text: z.string().optional(),
  tool_use_id: z.string().optional(),
  thinking: z.string().optional(),
  signature: z.string().optional(),
  is_error: z.boolean().optional(),
  cache_control: cacheControl,
});
const blocks = z.union([
  z.string().transform((text): z.output<typeof block>[] => [{ type: 'text', text }]),
  z.array(block),
]);

export const requestBody = z.looseObject({
  model: z.string(),
  max_tokens: z.number(),
  thinking: z
    .looseObject({
      type: z.string(),
      budget_tokens: z.number().optional(),
      display: z.enum(['summarized', 'omitted', 'updates']).optional(),
      block_binding: z.object({ prefix_mismatch_behavior: z.enum(['error', 'drop_block']).optional() }).optional(),
    })
    .optional(),
  output_config: z.looseObject({ effort: z.string().optional() }).optional(),
  tool_choice: z.looseObject({ type: z.string() }).optional(),
  system: blocks.default([]),
  tools: z
    .array(
      z.looseObject({
        name: z.string(),
        defer_loading: z.boolean().optional(),
        eager_input_streaming: z.boolean().optional(),
        cache_control: cacheControl,
      }),
    )
    .default([]),
  messages: z
    .array(
      z.looseObject({
        role: z.enum(['user', 'assistant', 'system']),
        content: blocks,
        output_config: z.looseObject({ effort: z.string() }).optional(),
      }),
    )
    .min(1),
});
export type RequestBody = z.output<typeof requestBody>;

interface Part {
  cache_control?: z.output<typeof cacheControl>;
  [field: string]: unknown;
}

/** The blocks of a prompt in the order in which the model reads them, up to message `count`. */
export function partsOf(
  { system, tools, messages }: RequestBody,
  count: number = messages.length,
): { prefix: Part[]; history: Part[] } {
  const history = messages
    .slice(0, count)
    .flatMap(({ role, content, output_config }): Part[] => [
      ...content.map((part) => ({ role, ...part })),
      ...(output_config === undefined ? [] : [{ output_config }]),
    ]);
  return { prefix: [...tools.filter((tool) => !tool.defer_loading), ...system], history };
}

export function withoutMarks(value: unknown): string {
  return JSON.stringify(value, (key, field: unknown) => (MARKS.has(key) ? undefined : field));
}

/** What a thinking signature depends on: all that comes before message `count`. */
export function boundPrefix(body: RequestBody, count?: number): string {
  return withoutMarks(partsOf(body, count));
}

/** Why the Messages API would refuse these options, if it would. `betas` is the `anthropic-beta` header. */
export function optionProblem(body: RequestBody, betas: string): string | undefined {
  const { prefix, history } = partsOf(body);
  const marks = [...prefix, ...history].filter((part) => part.cache_control !== undefined);
  if (marks.length > MAX_BREAKPOINTS) return `there are more than ${MAX_BREAKPOINTS} cache breakpoints`;
  if (body.tools.length > 0 && body.tools.every((tool) => tool.defer_loading)) return 'every tool is deferred';
  if (body.max_tokens === 0 && body.stream === true) return 'a request with max_tokens 0 cannot stream';
  const betaFields: [field: string, isUsed: boolean, ...betas: string[]][] = [
    [
      'an effort in a message',
      body.messages.some((message) => message.output_config),
      'mid-conversation-output-config-2026-07-01',
      // The one that Claude Code sends.
      'per-turn-control-2026-07-01',
    ],
    ['thinking.display "updates"', body.thinking?.display === 'updates', 'thinking-display-updates-2026-08-18'],
    ['thinking.block_binding', body.thinking?.block_binding !== undefined, 'thinking-binding-controls-2026-08-01'],
  ];
  const [field] =
    betaFields.find(([, isUsed, ...names]) => isUsed && !names.some((name) => betas.includes(name))) ?? [];
  return field && `${field} needs its beta`;
}

/** The messages without the system's own. */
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
  return body.messages.map((_, index) => placementProblem(body.messages, index)).find(Boolean);
}

/** A system message with text goes between the user's turn and the reply. One that only sets the effort goes anywhere. */
function placementProblem(messages: RequestBody['messages'], index: number): string | undefined {
  const message = messages[index];
  if (message?.role !== 'system') return undefined;
  if (message.content.length === 0) return message.output_config ? undefined : 'a message is empty';
  const before = messages.slice(0, index).findLast(({ role }) => role !== 'system');
  const after = messages.slice(index).find(({ role }) => role !== 'system');
  return before?.role === 'user' && after?.role !== 'user'
    ? undefined
    : `messages.${index}: role 'system' must follow a user message, and precede an assistant message or end the array`;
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
