import * as z from 'zod';
import { isObject, parseValue, type JsonObject } from '../../../../src/lib/json.ts';
import type { HistoryItem, Prompt } from '../contract.ts';
import { jsonObject } from '../json-schema.ts';
import { checkModelOptions, effort, ignored, imageOf, parseParams, partList, refuse, toolName } from './common.ts';
import { checkParameters } from './schema-rules.ts';

/** A reasoning item that the server has sent, by its id. */
export type IssuedReasoning = Map<string, { text: string; encrypted: string; followerId?: string }>;

const ID_PREFIXES: Record<string, string> = {
  message: 'msg',
  reasoning: 'rs',
  function_call: 'fc',
  custom_tool_call: 'ctc',
};

const mark = ignored('prompt_cache_breakpoint');
const inputParts = partList(
  'input_text',
  z.discriminatedUnion('type', [
    z.strictObject({ ...mark, type: z.literal('input_text'), text: z.string() }),
    z.strictObject({ ...mark, ...ignored('detail'), type: z.literal('input_image'), image_url: z.string() }),
    z.strictObject({ ...mark, type: z.literal('input_file'), filename: z.string(), file_data: z.string() }),
  ]),
);
const outputParts = partList(
  'output_text',
  z.discriminatedUnion('type', [
    z.strictObject({ ...ignored('annotations', 'logprobs'), type: z.literal('output_text'), text: z.string() }),
    z.strictObject({ type: z.literal('refusal'), refusal: z.string() }),
  ]),
);
const id = z
  .string()
  .max(64)
  .regex(/^[a-zA-Z0-9_-]+$/);
const common = { id: id.optional(), status: z.enum(['in_progress', 'completed', 'incomplete']).optional() };
const call_id = z.string().min(1).max(64);
const item = z.discriminatedUnion('type', [
  z.discriminatedUnion('role', [
    z.strictObject({
      ...common,
      type: z.literal('message'),
      role: z.enum(['system', 'developer', 'user']),
      content: inputParts,
    }),
    z.strictObject({
      ...common,
      type: z.literal('message'),
      role: z.literal('assistant'),
      content: outputParts,
      phase: z.enum(['commentary', 'final_answer']).nullish(),
    }),
  ]),
  z.strictObject({
    ...common,
    ...ignored('content'),
    type: z.literal('reasoning'),
    summary: z.array(z.strictObject({ type: z.literal('summary_text'), text: z.string() })),
    encrypted_content: z.string().nullish(),
  }),
  z.strictObject({ ...common, type: z.literal('function_call'), call_id, name: toolName, arguments: z.string() }),
  z.strictObject({ ...common, type: z.literal('custom_tool_call'), call_id, name: toolName, input: z.string() }),
  z.strictObject({
    ...common,
    type: z.enum(['function_call_output', 'custom_tool_call_output']),
    call_id,
    output: inputParts,
  }),
]);
const described = { name: toolName, description: z.string().nullish() };
const tool = z.discriminatedUnion('type', [
  z.strictObject({
    ...described,
    type: z.literal('function'),
    parameters: jsonObject.nullish(),
    strict: z.boolean().nullish(),
  }),
  z.strictObject({
    ...described,
    type: z.literal('custom'),
    format: z
      .discriminatedUnion('type', [
        z.strictObject({ type: z.literal('text') }),
        z.strictObject({
          type: z.literal('grammar'),
          syntax: z.enum(['lark', 'regex']),
          definition: z.string().min(1),
        }),
      ])
      .optional(),
  }),
]);
/** The service's own tools, which Codex lists. No script calls them. */
const hostedTool = z.object({ type: z.enum(['web_search', 'tool_search']) });
const withoutHosted = (tools: unknown): unknown =>
  Array.isArray(tools) ? tools.filter((entry) => !hostedTool.safeParse(entry).success) : tools;
const requestBody = z.strictObject({
  ...ignored('temperature', 'top_p', 'metadata', 'user', 'safety_identifier', 'service_tier', 'text', 'truncation'),
  ...ignored(
    'prompt_cache_retention',
    'prompt_cache_options',
    'parallel_tool_calls',
    'max_tool_calls',
    'client_metadata',
  ),
  model: z.string().min(1),
  instructions: z.string().nullish(),
  input: z.preprocess(
    (content) => (typeof content === 'string' ? [{ role: 'user', content }] : content),
    z.array(z.preprocess((entry) => (isObject(entry) ? { type: 'message', ...entry } : entry), item)).min(1),
  ),
  tools: z.preprocess(withoutHosted, z.array(tool).default([])),
  tool_choice: z.union([z.enum(['none', 'auto', 'required']), jsonObject]).optional(),
  stream: z.literal(true),
  stream_options: z.strictObject(ignored('include_obfuscation')).nullish(),
  store: z.boolean().nullish(),
  include: z.array(z.enum(['reasoning.encrypted_content', 'message.output_text.logprobs'])).nullish(),
  max_output_tokens: z.int().min(16).nullish(),
  prompt_cache_key: z.string().max(64).nullish(),
  reasoning: z
    .strictObject({
      ...ignored('context', 'mode'),
      effort: effort.nullish(),
      summary: z.enum(['auto', 'concise', 'detailed']).nullish(),
    })
    .nullish(),
});
export type ResponsesRequest = z.output<typeof requestBody>;
type Item = ResponsesRequest['input'][number];

/** Parses a Responses request, or refuses it. */
export function parseResponsesRequest(body: JsonObject, issued: IssuedReasoning): ResponsesRequest {
  const request = parseParams(requestBody, body);
  const { model, input, tools } = request;
  checkModelOptions(model, request.reasoning?.effort ?? undefined, 'reasoning.effort', body);
  if (model.startsWith('gpt-4')) {
    if (request.include?.includes('reasoning.encrypted_content')) {
      refuse('Encrypted content is not supported with this model.', 'include');
    }
    if (tools.some(({ type }) => type === 'custom')) refuse("Invalid value: 'custom'.", 'tools');
  }
  for (const [index, entry] of tools.entries()) {
    if (entry.type !== 'function' || !entry.parameters) continue;
    checkParameters(entry.name, entry.parameters, entry.strict === true, `tools[${index}].parameters`);
  }
  checkIds(input);
  checkCalls(input);
  checkReasoning(request, issued);
  return request;
}

function checkIds(input: Item[]): void {
  for (const [index, entry] of input.entries()) {
    if (entry.id === undefined) continue;
    const prefix = ID_PREFIXES[entry.type] ?? '';
    const param = `input[${index}].id`;
    if (!entry.id.startsWith(prefix)) {
      refuse(`Invalid '${param}': '${entry.id}'. Expected an ID that begins with '${prefix}'.`, param, 'invalid_value');
    }
    if (input.findIndex((other) => other.id === entry.id) < index) {
      refuse(
        `Duplicate item found with id ${entry.id}. Remove duplicate items from your input and try again.`,
        'input',
      );
    }
  }
}

function checkCalls(input: Item[]): void {
  for (const [index, entry] of input.entries()) {
    if (!('call_id' in entry)) continue;
    const holds = (items: Item[], type: string) =>
      items.some((other) => other.type === type && 'call_id' in other && other.call_id === entry.call_id);
    const kind = entry.type.replaceAll('_', ' ');
    if ('output' in entry) {
      if (holds(input.slice(0, index), entry.type.replace('_output', ''))) continue;
      refuse(`No tool call found for ${kind} with call_id ${entry.call_id}.`, 'input');
    }
    if (!holds(input.slice(index), `${entry.type}_output`)) {
      refuse(`No tool output found for ${kind} ${entry.call_id}.`, 'input');
    }
  }
}

function checkReasoning({ input, store }: ResponsesRequest, issued: IssuedReasoning): void {
  for (const [index, entry] of input.entries()) {
    if (entry.type !== 'reasoning') {
      const [needed] = [...issued].find(([, { followerId }]) => followerId && followerId === entry.id) ?? [];
      if (needed === undefined || input[index - 1]?.id === needed) continue;
      refuse(
        `Item '${entry.id}' of type '${entry.type}' was provided without its required 'reasoning' item: '${needed}'.`,
        'input',
      );
    }
    const known = originalOf(entry, issued);
    if (entry.encrypted_content && known?.encrypted !== entry.encrypted_content) {
      refuse(
        `The encrypted content for item ${entry.id} could not be verified.`,
        undefined,
        'invalid_encrypted_content',
      );
    }
    if (!entry.encrypted_content && (store === false || known === undefined)) {
      const advice =
        ' Items are not persisted when `store` is set to false. Try again with `store` set to true, or remove this item from your input.';
      refuse(`Item with id '${entry.id}' not found.${store === false ? advice : ''}`, 'input', undefined, 404);
    }
    const next = input[index + 1];
    const isFollowed = next && (next.type === 'message' ? next.role === 'assistant' : !('output' in next));
    if (entry.id !== undefined && (!isFollowed || (next.id !== undefined && next.id !== known?.followerId))) {
      refuse(`Item '${entry.id}' of type 'reasoning' was provided without its required following item.`, 'input');
    }
  }
}

function originalOf({ id, encrypted_content }: Extract<Item, { type: 'reasoning' }>, issued: IssuedReasoning) {
  return id === undefined
    ? [...issued.values()].find(({ encrypted }) => encrypted === encrypted_content)
    : issued.get(id);
}

export function responsesPrompt(request: ResponsesRequest, issued: IssuedReasoning): Prompt {
  const { instructions } = request;
  return {
    model: request.model,
    tools: request.tools.map((entry) => ({
      name: entry.name,
      description: entry.description ?? '',
      schema: entry.type === 'function' ? (entry.parameters ?? {}) : undefined,
    })),
    history: [
      ...(instructions ? [{ kind: 'system' as const, text: instructions }] : []),
      ...request.input.flatMap((entry) => itemsOf(entry, issued)),
    ],
    effort: request.reasoning?.effort ?? undefined,
    maxOutputTokens: request.max_output_tokens ?? undefined,
  };
}

function itemsOf(entry: Item, issued: IssuedReasoning): HistoryItem[] {
  switch (entry.type) {
    case 'message':
      return entry.content.flatMap((part): HistoryItem[] => {
        if (part.type === 'input_image') return [imageOf(part.image_url)];
        return 'text' in part ? [{ kind: entry.role === 'developer' ? 'system' : entry.role, text: part.text }] : [];
      });
    case 'reasoning':
      return [{ kind: 'thinking', text: originalOf(entry, issued)?.text ?? '' }];
    case 'function_call':
      return [{ kind: 'call', name: entry.name, input: parseValue(entry.arguments, entry.arguments) }];
    case 'custom_tool_call':
      return [{ kind: 'call', name: entry.name, input: entry.input }];
    default:
      return [
        { kind: 'result', text: entry.output.flatMap((part) => ('text' in part ? part.text : [])).join('\n') },
        ...entry.output.flatMap((part) => (part.type === 'input_image' ? [imageOf(part.image_url)] : [])),
      ];
  }
}
