// A request's prompt, tools and history, as pi-ai takes them.
import { hash } from 'node:crypto';
import type * as Library from '@earendil-works/pi-ai';
import { normalizeContext } from '@earendil-works/pi-ai/utils/transcript';
import { portableSchema } from '../../../../lib/schema/portable-schema.ts';
import {
  withoutReasoning,
  type AssistantBlock,
  type Message,
  type ModelInfo,
  type ToolResultBlock,
  type ToolUseBlock,
} from '../../../../sdk/index.ts';
import type { ModelRequest, ToolSpec } from '../../contract.ts';
import type { LibraryModel } from './model.ts';

/** Gemini refuses a call without a signature. Google documents this one for calls that another model made. */
const FOREIGN_SIGNATURE = 'skip_thought_signature_validator';
/** Mistral takes only ids of this length, and OpenAI none as long as some others'. */
const FOREIGN_ID_CHARS = 9;
const NO_USAGE: Library.Usage = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};

type Reply = Extract<Message, { role: 'assistant' }>;
type Prompt = Extract<Message, { role: 'user' }>;

export function transcriptOf(request: ModelRequest, model: ModelInfo, target: LibraryModel): Library.TranscriptContext {
  const tools = request.tools.map(toolOf);
  const messages: Library.Message[] = [];
  let calls = new Map<string, Library.ToolCall>();
  for (const message of request.messages) {
    if (message.role === 'user') {
      const suffix = message === request.messages.at(-1) ? request.suffix : undefined;
      messages.push(...promptMessages(message, calls, suffix));
      continue;
    }
    calls = new Map();
    const content = replyContent(message, model, request.tools, calls);
    const origin = { api: target.api, provider: target.provider, model: target.id };
    messages.push({ role: 'assistant', content, ...origin, usage: NO_USAGE, stopReason: 'stop', timestamp: 0 });
  }
  return normalizeContext({ systemPrompt: request.system.join('\n\n'), tools, messages });
}

const convertedTools = new WeakMap<ToolSpec, Library.Tool>();

function toolOf(spec: ToolSpec): Library.Tool {
  const { name, description, input_schema, grammar } = spec;
  const tool = convertedTools.get(spec) ?? {
    name,
    description,
    parameters: portableSchema(input_schema),
    ...(grammar && { constrainedSampling: { type: 'grammar', variants: { openai_lark: grammar } } }),
  };
  convertedTools.set(spec, tool);
  return tool;
}

/** It adds each call to `calls`, by claw's id for it. */
function replyContent(
  { author, content }: Reply,
  model: ModelInfo,
  tools: readonly ToolSpec[],
  calls: Map<string, Library.ToolCall>,
): Library.AssistantMessage['content'] {
  const isOwn = author === model.id;
  return (isOwn ? content : withoutReasoning(content)).flatMap(
    (block: AssistantBlock): Library.AssistantMessage['content'] => {
      if (block.type === 'text') return [{ type: 'text', text: block.text, textSignature: block.replay?.signature }];
      if (block.type === 'thinking')
        return [{ type: 'thinking', thinking: block.thinking, thinkingSignature: block.signature }];
      if (block.type !== 'tool_use') return [];
      const needsSignature = model.api === 'gemini' && !isOwn && calls.size === 0;
      const call: Library.ToolCall = {
        type: 'toolCall',
        id: isOwn ? (block.replay?.id ?? block.id) : hash('sha1', block.id).slice(0, FOREIGN_ID_CHARS),
        name: block.name,
        arguments: argumentsOf(block, tools),
        thoughtSignature: needsSignature ? FOREIGN_SIGNATURE : block.replay?.signature,
      };
      calls.set(block.id, call);
      return [call];
    },
  );
}

/** A call of a tool with a grammar is replayed as its one text, so it must have that even if it was invalid. */
function argumentsOf({ name, input }: ToolUseBlock, tools: readonly ToolSpec[]): Library.JsonObject {
  const tool = tools.find((each) => each.grammar !== undefined && each.name === name);
  const [field] = Object.keys(tool?.input_schema.properties ?? {});
  const isValid = field === undefined || typeof input[field] === 'string';
  return isValid ? (input as Library.JsonObject) : { [field]: JSON.stringify(input) };
}

function promptMessages(
  { content }: Prompt,
  calls: ReadonlyMap<string, Library.ToolCall>,
  suffix: string | undefined,
): Library.Message[] {
  const results = content
    .filter((block) => block.type === 'tool_result')
    .map(({ tool_use_id, content: parts, is_error = false }): Library.Message => {
      const { id = tool_use_id, name = '' } = calls.get(tool_use_id) ?? {};
      return {
        role: 'toolResult',
        toolCallId: id,
        toolName: name,
        content: parts.map(partOf),
        isError: is_error,
        timestamp: 0,
      };
    });
  const parts = content.filter((block) => block.type !== 'tool_result').map(partOf);
  if (suffix !== undefined) parts.push({ type: 'text', text: suffix });
  if (parts.length === 0) return results;
  // Not every chat template takes a list of parts.
  const isText = parts.every((part) => part.type === 'text');
  return [
    ...results,
    { role: 'user', content: isText ? parts.map(({ text }) => text).join('\n\n') : parts, timestamp: 0 },
  ];
}

function partOf(block: ToolResultBlock['content'][number]): Library.TextContent | Library.ImageContent {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'image':
      return { type: 'image', data: block.source.data, mimeType: block.source.media_type };
    case 'document':
      return { type: 'text', text: '[A PDF, which this model cannot be shown. Read its file to get the text.]' };
    default:
      return { type: 'text', text: `Loaded ${block.tool_name}.` };
  }
}
