// What most servers take in a request, and some refuse for some models or accounts. No list says which, so a refusal
// that names one of these is followed by the same request without it.
import { isObject, type JsonObject } from '../../../../lib/json.ts';

interface RequestOption {
  namedBy: RegExp;
  /** Changes the library's payload in place. */
  avoid(payload: JsonObject): void;
}

const OPTIONS: Record<string, RequestOption> = {
  'reply limit': {
    namedBy: /max_?(\w+_?)?tokens|request too large for/i,
    avoid(payload) {
      for (const field of ['max_tokens', 'max_completion_tokens', 'max_output_tokens', 'maxTokens'])
        delete payload[field];
      if (isObject(payload.config)) delete payload.config.maxOutputTokens;
    },
  },
  'reasoning summary': {
    namedBy: /reasoning.summar/i,
    avoid: ({ reasoning }) => isObject(reasoning) && delete reasoning.summary,
  },
  'encrypted reasoning': {
    namedBy: /encrypted content is not supported/i,
    avoid: (payload) => delete payload.include,
  },
  effort: {
    namedBy: /reasoning.effort|not support (thinking|reasoning)/i,
    avoid(payload) {
      delete payload.reasoning_effort;
      delete payload.reasoning;
    },
  },
  'usage in the stream': { namedBy: /stream_options/, avoid: (payload) => delete payload.stream_options },
  // Kimi and DeepSeek want some even with another model's calls, and Kimi refuses an empty one.
  'calls without reasoning': {
    namedBy: /reasoning_content.{0,60}(missing|passed back)|missing.{0,20}reasoning_content/i,
    avoid(payload) {
      for (const message of messagesOf(payload)) if (message.role === 'assistant') message.reasoning_content ||= ' ';
    },
  },
  // The chat templates of Mistral's models.
  'a prompt right after results': {
    namedBy: /role 'user' after role 'tool'|roles must alternate/i,
    avoid(payload) {
      payload.messages = messagesOf(payload).flatMap((message, index, all) =>
        message.role === 'user' && all[index - 1]?.role === 'tool'
          ? [{ role: 'assistant', content: 'Noted.' }, message]
          : [message],
      );
    },
  },
};

/** The options that a refusal names, other than those that the request already avoided. */
export function vendorOptionsNamedIn(message: string, avoided: readonly string[] = []): string[] {
  return Object.keys(OPTIONS).filter((name) => !avoided.includes(name) && OPTIONS[name]?.namedBy.test(message));
}

export function avoidOptions(payload: unknown, refused: readonly string[] = []): void {
  if (isObject(payload)) for (const name of refused) OPTIONS[name]?.avoid(payload);
}

function messagesOf({ messages }: JsonObject): JsonObject[] {
  return Array.isArray(messages) ? messages.filter(isObject) : [];
}
