import * as z from 'zod';
import { parseValue, type JsonObject } from '../../../../src/lib/json.ts';
import type { ChatDialect, HistoryItem, Prompt } from '../contract.ts';
import { jsonObject } from '../json-schema.ts';
import { checkModelOptions, effort, ignored, imageOf, isReasoningModel, parseParams } from './common.ts';
import { partList, refuse, refuseParameter, toolName } from './common.ts';
import { checkParameters } from './schema-rules.ts';

const OPENAI_FIELDS = [
  'max_completion_tokens',
  'store',
  'prompt_cache_key',
  'prompt_cache_retention',
  'prompt_cache_options',
];
const OPENROUTER_FIELDS = ['reasoning', 'reasoning_details', 'cache_control', 'provider', 'session_id', 'usage'];

/** The fields that only some services document. Some pass over the others' in silence, which is no better. */
const DIALECT_FIELDS: Record<ChatDialect, string[]> = {
  openai: OPENAI_FIELDS,
  deepseek: ['thinking', 'reasoning_content'],
  openrouter: [...OPENAI_FIELDS, ...OPENROUTER_FIELDS, 'reasoning_content'],
};

const marks = ignored('cache_control', 'prompt_cache_breakpoint');
const part = z.discriminatedUnion('type', [
  z.strictObject({ ...marks, type: z.literal('text'), text: z.string() }),
  z.strictObject({
    ...marks,
    type: z.literal('image_url'),
    image_url: z.strictObject({ url: z.string(), detail: z.enum(['auto', 'low', 'high', 'original']).optional() }),
  }),
  z.strictObject({ ...marks, type: z.literal('file'), file: jsonObject }),
]);
const content = partList('text', part).pipe(z.array(z.custom<z.output<typeof part>>()).min(1));
const callId = z.string().min(1).max(40);
const message = z.discriminatedUnion('role', [
  z.strictObject({ ...ignored('name'), role: z.enum(['system', 'developer', 'user']), content }),
  z.strictObject({ ...ignored('name'), role: z.literal('tool'), tool_call_id: callId, content }),
  z.strictObject({
    ...ignored('name', 'refusal', 'reasoning'),
    role: z.literal('assistant'),
    content: content.nullish(),
    reasoning_content: z.string().optional(),
    reasoning_details: z
      .array(z.looseObject({ type: z.string(), text: z.string().optional(), signature: z.string().nullish() }))
      .optional(),
    tool_calls: z
      .array(
        z.strictObject({
          id: callId,
          type: z.literal('function'),
          function: z.strictObject({ name: toolName, arguments: z.string() }),
        }),
      )
      .min(1)
      .optional(),
  }),
]);
const tool = z.strictObject({
  ...ignored('cache_control'),
  type: z.literal('function'),
  function: z.strictObject({
    name: toolName,
    description: z.string().default(''),
    parameters: jsonObject.optional(),
    strict: z.boolean().nullish(),
  }),
});
const requestBody = z.strictObject({
  ...ignored('temperature', 'top_p', 'frequency_penalty', 'presence_penalty', 'seed', 'stop', 'n', 'user', 'metadata'),
  ...ignored('response_format', 'service_tier', 'safety_identifier', 'verbosity', 'logit_bias', 'logprobs', 'store'),
  ...ignored('prompt_cache_retention', 'prompt_cache_options', 'cache_control', 'provider', 'session_id', 'usage'),
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(tool).min(1).max(128).optional(),
  tool_choice: z.union([z.enum(['none', 'auto', 'required']), jsonObject]).optional(),
  parallel_tool_calls: z.boolean().optional(),
  stream: z.literal(true),
  stream_options: z
    .strictObject({ ...ignored('include_obfuscation'), include_usage: z.boolean().optional() })
    .nullish(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  prompt_cache_key: z.string().max(64).nullish(),
  reasoning_effort: effort.nullish(),
  reasoning: z.looseObject({ effort: effort.optional() }).optional(),
  thinking: z.strictObject({ type: z.enum(['enabled', 'disabled']) }).optional(),
});
export type ChatRequest = z.output<typeof requestBody>;
type Message = ChatRequest['messages'][number];

/** Parses a Chat Completions request, or refuses it. `signed` holds the reasoning for each signature that was sent. */
export function parseChatRequest(body: JsonObject, dialect: ChatDialect, signed: Map<string, string>): ChatRequest {
  const request = parseParams(requestBody, body);
  checkDialectFields(request, dialect);
  checkOptions(request, body);
  checkMessages(request.messages);
  for (const [index, { function: fn }] of (request.tools ?? []).entries()) {
    if (fn.parameters)
      checkParameters(fn.name, fn.parameters, fn.strict === true, `tools[${index}].function.parameters`);
  }
  if (dialect === 'deepseek') checkDeepSeek(request);
  for (const entry of request.messages) {
    const details = entry.role === 'assistant' ? (entry.reasoning_details ?? []) : [];
    if (details.some(({ text, signature }) => signed.get(signature ?? '') !== text)) {
      refuse('Provider returned error: Invalid `signature` in `thinking` block');
    }
  }
  return request;
}

function checkDialectFields(request: ChatRequest, dialect: ChatDialect): void {
  const foreign = Object.values(DIALECT_FIELDS)
    .flat()
    .filter((name) => !DIALECT_FIELDS[dialect].includes(name));
  const { messages, tools = [] } = request;
  for (const holder of [request, ...tools, ...messages, ...messages.flatMap((entry) => entry.content ?? [])]) {
    const name = foreign.find((field) => field in holder);
    if (name) refuse(`Unknown parameter: '${name}'.`, name, 'unknown_parameter');
  }
}

function checkOptions(request: ChatRequest, body: JsonObject): void {
  const { model, tools, max_tokens, max_completion_tokens, reasoning_effort } = request;
  if (max_tokens && max_completion_tokens) {
    refuse("Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.", 'max_tokens');
  }
  if (max_tokens && isReasoningModel(model)) refuseParameter('max_tokens', "Use 'max_completion_tokens' instead.");
  checkModelOptions(model, reasoning_effort ?? undefined, 'reasoning_effort', body);
  if (tools && /^gpt-(5\.[4-9]|6)/.test(model) && (reasoning_effort ?? 'none') !== 'none') {
    refuse(
      `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
      'reasoning_effort',
    );
  }
  for (const name of ['tool_choice', 'parallel_tool_calls']) {
    if (name in body && !tools) {
      refuse(`Invalid value for '${name}': '${name}' is only allowed when 'tools' are specified.`, name);
    }
  }
}

function checkMessages(messages: Message[]): void {
  let awaited: string[] = [];
  const checkAnswered = (): void => {
    if (awaited.length === 0) return;
    refuse(
      `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${awaited.join(', ')}`,
      'messages',
    );
  };
  for (const [index, entry] of messages.entries()) {
    const at = `messages[${index}]`;
    if (entry.role !== 'user' && entry.content?.some(({ type }) => type !== 'text')) {
      refuse(
        `Invalid '${at}'. Image URLs are only allowed for messages with role 'user', but this message with role '${entry.role}' contains an image URL.`,
        at,
      );
    }
    if (entry.role === 'tool') {
      if (!awaited.includes(entry.tool_call_id)) {
        refuse(
          "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
          at,
        );
      }
      awaited = awaited.filter((id) => id !== entry.tool_call_id);
      continue;
    }
    checkAnswered();
    if (entry.role !== 'assistant') continue;
    if (!entry.content && !entry.tool_calls)
      refuse("Invalid value for 'content': expected a string, got null.", `${at}.content`);
    awaited = entry.tool_calls?.map(({ id }) => id) ?? [];
    if (new Set(awaited).size < awaited.length)
      refuse(`Invalid parameter: Duplicate value for 'tool_call_id' in ${at}.`, at);
  }
  checkAnswered();
}

function checkDeepSeek({ messages, thinking, tools = [] }: ChatRequest): void {
  if (new Set(tools.map((entry) => entry.function.name)).size < tools.length) refuse('Tool names must be unique.');
  for (const [index, entry] of messages.entries()) {
    if (entry.role === 'developer') {
      refuse(
        `Failed to deserialize the JSON body into the target type: messages[${index}].role: unknown variant \`developer\`, expected one of \`system\`, \`user\`, \`assistant\`, \`tool\``,
      );
    }
    const lacksReasoning = entry.role === 'assistant' && entry.tool_calls && entry.reasoning_content === undefined;
    if (lacksReasoning && thinking?.type !== 'disabled') {
      refuse('The `reasoning_content` in the thinking mode must be passed back to the API.');
    }
  }
}

export function chatPrompt(request: ChatRequest): Prompt {
  return {
    model: request.model,
    tools: (request.tools ?? []).map(({ function: { name, description, parameters } }) => ({
      name,
      description,
      schema: parameters ?? {},
    })),
    history: request.messages.flatMap(itemsOf),
    effort: request.reasoning_effort ?? request.reasoning?.effort,
    maxOutputTokens: request.max_completion_tokens ?? request.max_tokens ?? undefined,
  };
}

function itemsOf(entry: Message): HistoryItem[] {
  if (entry.role === 'tool') {
    return [{ kind: 'result', text: entry.content.flatMap((piece) => ('text' in piece ? piece.text : [])).join('\n') }];
  }
  const kind = entry.role === 'developer' ? 'system' : entry.role;
  const said = (entry.content ?? []).flatMap((piece): HistoryItem[] => {
    if (piece.type === 'image_url') return [imageOf(piece.image_url.url)];
    return piece.type === 'text' && piece.text !== '' ? [{ kind, text: piece.text }] : [];
  });
  if (entry.role !== 'assistant') return said;
  const thoughts = entry.reasoning_details?.map(({ text }) => text) ?? [entry.reasoning_content];
  return [
    ...thoughts.flatMap((text): HistoryItem[] => (text ? [{ kind: 'thinking', text }] : [])),
    ...said,
    ...(entry.tool_calls ?? []).map(({ function: fn }): HistoryItem => ({
      kind: 'call',
      name: fn.name,
      input: parseValue(fn.arguments, fn.arguments),
    })),
  ];
}
