import type { JsonObject } from '../../../../src/lib/json.ts';
import type { StopReason } from '../../../../src/sdk/index.ts';
import type { ChatDialect } from '../contract.ts';
import { fragments, inputText, randomHex, type HttpAnswer, type Protocol, type Reply } from '../protocol.ts';
import { chatPrompt, parseChatRequest, type ChatRequest } from './chat-request.ts';
import { errorAnswer, openAiService, OVERLOADED } from './common.ts';

const FINISH_REASONS: Partial<Record<StopReason, string>> = {
  tool_use: 'tool_calls',
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'content_filter',
};

/** `POST /v1/chat/completions`, as one of three services speaks it. */
export function openAiChat(dialect: ChatDialect): Protocol {
  const signed = new Map<string, string>();
  const service = openAiService('/v1/chat/completions');
  return {
    ...service,
    modelList: dialect === 'openrouter' ? openRouterModels : service.modelList,
    accept(body) {
      const request = parseChatRequest(body, dialect, signed);
      const prompt = chatPrompt(request);
      // A cache mark moves with each request, and is no part of the prompt.
      const messages = request.messages.map((message) =>
        JSON.stringify(message, (name, value: unknown) => (name === 'cache_control' ? undefined : value)),
      );
      return {
        prompt,
        cacheParts: [[request.model, request.prompt_cache_key], prompt.tools, ...messages],
        stream: (reply) => chunks(reply, request, dialect, signed),
        overflow: (tokens, limit) => overflow(dialect, tokens, limit),
      };
    },
  };
}

function* chunks(reply: Reply, request: ChatRequest, dialect: ChatDialect, signed: Map<string, string>) {
  const head = { id: `chatcmpl-${randomHex(28)}`, object: 'chat.completion.chunk', created: 1_760_000_000 };
  const data = (fields: JsonObject) => `data: ${JSON.stringify({ ...head, model: request.model, ...fields })}\n\n`;
  const chunk = (delta: JsonObject, finish_reason: string | null = null, more: JsonObject = {}) =>
    data({ choices: [{ index: 0, delta, finish_reason }], ...more });

  if (dialect === 'openrouter') yield ': OPENROUTER PROCESSING\n\n';
  yield chunk({ role: 'assistant', content: '' });
  let index = 0;
  for (const block of reply.blocks) {
    if ('text' in block) {
      for (const content of [block.text].flat()) yield chunk({ content });
    } else if ('thinking' in block) {
      for (const delta of reasoningDeltas(block.thinking, dialect, signed)) yield chunk(delta);
    } else if ('tool' in block) {
      const id = `call_${randomHex(24)}`;
      yield chunk({ tool_calls: [{ index, id, type: 'function', function: { name: block.tool, arguments: '' } }] });
      for (const text of fragments(inputText(block)))
        yield chunk({ tool_calls: [{ index, function: { arguments: text } }] });
      index++;
    } else {
      yield chunk(block.verbatim);
    }
  }

  if (reply.ending === 'error') {
    yield dialect === 'openrouter'
      ? chunk({ content: '' }, 'error', { error: { code: 502, message: 'Provider returned error' } })
      : `data: ${JSON.stringify(errorAnswer(503, OVERLOADED).body)}\n\n`;
  }
  if (reply.ending !== 'complete') return;
  const finish = FINISH_REASONS[reply.stop] ?? 'stop';
  const usage = usageOf(reply, dialect);
  if (dialect === 'deepseek') {
    yield chunk({ content: '' }, finish, { usage });
  } else {
    yield chunk({}, finish);
    if (dialect === 'openrouter' || request.stream_options?.include_usage) yield data({ choices: [], usage });
  }
  yield 'data: [DONE]\n\n';
}

function reasoningDeltas(thinking: string, dialect: ChatDialect, signed: Map<string, string>): JsonObject[] {
  if (dialect === 'openai') return [];
  if (dialect === 'deepseek') return fragments(thinking).map((text) => ({ content: null, reasoning_content: text }));
  const signature = randomHex(40);
  signed.set(signature, thinking);
  const detail = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
  return [
    ...fragments(thinking).map((text) => ({ content: '', reasoning: text, reasoning_details: [{ ...detail, text }] })),
    { content: '', reasoning_details: [{ ...detail, signature }] },
  ];
}

function usageOf({ tokens: { input, cached, output, reasoning } }: Reply, dialect: ChatDialect): JsonObject {
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
    completion_tokens_details: { reasoning_tokens: reasoning },
    ...(dialect === 'deepseek' && { prompt_cache_hit_tokens: cached, prompt_cache_miss_tokens: input - cached }),
  };
}

function overflow(dialect: ChatDialect, tokens: number, limit: number): HttpAnswer {
  const maximum = `maximum context length is ${limit} tokens. However,`;
  switch (dialect) {
    case 'openai':
      return errorAnswer(
        400,
        `Input tokens exceed the configured limit of ${limit} tokens. Your messages resulted in ${tokens} tokens. Please reduce the length of the messages.`,
        'messages',
        'context_length_exceeded',
      );
    case 'deepseek':
      return errorAnswer(
        400,
        `This model's ${maximum} you requested ${tokens} tokens (${tokens} in the messages, 0 in the completion). Please reduce the length of the messages or completion.`,
        undefined,
        'invalid_request_error',
      );
    case 'openrouter': {
      const message = `This endpoint's ${maximum} you requested about ${tokens} tokens (${tokens} of text input). Please reduce the length of either one.`;
      return { status: 400, body: { error: { message, code: 400 } } };
    }
  }
}

function openRouterModels(names: string[], contextWindow: number): JsonObject {
  return {
    data: names.map((id) => ({
      id,
      name: id,
      context_length: contextWindow,
      architecture: { input_modalities: ['text', 'image'], output_modalities: ['text'] },
      pricing: { prompt: '0.000002', completion: '0.00001', input_cache_read: '0.0000002' },
      top_provider: { context_length: contextWindow, max_completion_tokens: 16_384 },
      supported_parameters: ['tools', 'tool_choice', 'max_tokens', 'reasoning'],
    })),
  };
}
