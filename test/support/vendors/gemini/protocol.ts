import { randomBytes } from 'node:crypto';
import { parseObject, type JsonObject } from '../../../../src/lib/json.ts';
import type { StopReason } from '../../../../src/sdk/index.ts';
import type { ScriptedFailure } from '../../../../src/testing/index.ts';
import { inputText, randomHex, type HttpAnswer, type Protocol, type Reply } from '../protocol.ts';
import { errorAnswer } from './errors.ts';
import { geminiPrompt, isBeforeGemini3, parseGeminiRequest, type GeminiRequest, type Signatures } from './request.ts';

const GENERATE_PATH = /^\/v1(?:beta)?\/models\/([^/:]+):streamGenerateContent$/;
const OVERLOADED = 'This model is currently experiencing high demand. Please try again later.';

/** A reply with calls ends in STOP like any other. */
const FINISH_REASONS: Partial<Record<StopReason, string>> = {
  max_tokens: 'MAX_TOKENS',
  model_context_window_exceeded: 'MAX_TOKENS',
  refusal: 'SAFETY',
};

/** `POST /v1beta/models/{model}:streamGenerateContent?alt=sse`. */
export function gemini(): Protocol {
  const signatures: Signatures = new Map();
  return {
    basePath: '',
    route(method, { pathname, searchParams }) {
      if (method === 'POST' && GENERATE_PATH.test(pathname) && searchParams.get('alt') === 'sse') return 'generate';
      return method === 'GET' && /^\/v1(beta)?\/models$/.test(pathname) ? 'models' : undefined;
    },
    keyOf: (headers, { searchParams }) => headers['x-goog-api-key']?.toString() ?? searchParams.get('key') ?? undefined,
    accept(body, { pathname }) {
      const model = GENERATE_PATH.exec(pathname)?.[1] ?? '';
      const request = parseGeminiRequest(body, model, signatures);
      return {
        prompt: geminiPrompt(request, model, signatures),
        cacheParts: [model, request.systemInstruction, request.tools, ...request.contents],
        stream: (reply) => chunks(reply, request, model, signatures),
        overflow: (tokens, limit) =>
          errorAnswer(
            400,
            `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${limit}).`,
          ),
      };
    },
    modelList: (names, contextWindow) => ({
      models: names.map((name) => ({
        name: `models/${name}`,
        displayName: name,
        inputTokenLimit: contextWindow,
        outputTokenLimit: 65_536,
        supportedGenerationMethods: ['generateContent', 'countTokens'],
        thinking: true,
      })),
    }),
    failure,
    wrongKey: (key) =>
      key === undefined
        ? errorAnswer(403, "Method doesn't allow unregistered callers (callers without established identity).")
        : errorAnswer(400, 'API key not valid. Please pass a valid API key.', [
            {
              '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
              reason: 'API_KEY_INVALID',
              domain: 'googleapis.com',
            },
          ]),
    notFound: () => ({ status: 404, headers: { 'content-type': 'text/html' }, body: '' }),
  };
}

/** Gemini says how long to wait in the body, so a scripted `retry-after` moves there. */
function failure({
  status,
  message,
  headers: { 'retry-after': seconds, ...headers } = {},
}: ScriptedFailure): HttpAnswer {
  const retryInfo = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${seconds}s` };
  return { ...errorAnswer(status, message, seconds === undefined ? undefined : [retryInfo]), headers };
}

function* chunks(reply: Reply, request: GeminiRequest, model: string, signatures: Signatures) {
  const { input, cached, output, reasoning } = reply.tokens;
  const responseId = randomHex(22);
  const chunk = (candidate: JsonObject, usage: JsonObject = {}) => {
    const usageMetadata = { promptTokenCount: input, totalTokenCount: input, ...usage };
    const fields = { candidates: [{ ...candidate, index: 0 }], usageMetadata, modelVersion: model, responseId };
    return `data: ${JSON.stringify(fields)}\r\n\r\n`;
  };
  const holding = (part: JsonObject) => ({ content: { parts: [part], role: 'model' } });

  // A reply has one signature: on its first call, or else on an empty last part.
  let thoughtSignature: string | undefined = randomBytes(48).toString('base64');
  signatures.set(
    thoughtSignature,
    reply.blocks.flatMap((block) => ('thinking' in block ? block.thinking : [])).join('\n'),
  );
  let finishReason = FINISH_REASONS[reply.stop] ?? 'STOP';
  for (const block of reply.blocks) {
    if ('text' in block) {
      for (const text of [block.text].flat()) yield chunk(holding({ text }));
    } else if ('thinking' in block) {
      if (request.generationConfig.thinkingConfig?.includeThoughts)
        yield chunk(holding({ text: block.thinking, thought: true }));
    } else if ('tool' in block) {
      // The service parses a call itself, and sends none that it cannot read.
      const args = parseObject(inputText(block));
      if (args === undefined) {
        if (finishReason === 'STOP') finishReason = 'MALFORMED_FUNCTION_CALL';
        break;
      }
      const id = isBeforeGemini3(model) ? undefined : randomHex(8);
      yield chunk(holding({ functionCall: { name: block.tool, args, id }, thoughtSignature }));
      thoughtSignature = undefined;
    } else {
      yield chunk(holding(block.verbatim));
    }
  }

  // An error after the start is bare JSON, outside any event.
  if (reply.ending === 'error') yield `${JSON.stringify(errorAnswer(503, OVERLOADED).body, undefined, 2)}\n`;
  if (reply.ending !== 'complete') return;
  const hasContent = finishReason === 'STOP' || finishReason === 'MAX_TOKENS';
  yield chunk(
    { ...(hasContent && holding({ text: '', thoughtSignature })), finishReason },
    {
      candidatesTokenCount: output - reasoning,
      thoughtsTokenCount: reasoning || undefined,
      cachedContentTokenCount: cached || undefined,
      totalTokenCount: input + output,
    },
  );
}
