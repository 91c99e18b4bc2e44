import * as z from 'zod';
import { isObject, valueText, type Json, type JsonObject } from '../../../../src/lib/json.ts';
import type { HistoryItem, Prompt } from '../contract.ts';
import { jsonObject } from '../json-schema.ts';
import { parsePayload, refuse } from './errors.ts';
import { checkJsonSchema, checkOpenApiSchema } from './schema-rules.ts';

/** The reasoning behind each thought signature that the server has sent. */
export type Signatures = Map<string, string>;

/** What Google documents for a call that Gemini did not write. Some SDKs send these in base64. */
const PLACEHOLDER_SIGNATURES = ['skip_thought_signature_validator', 'context_engineering_is_the_way_to_go'].flatMap(
  (text) => [text, btoa(text)],
);
const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/webp', 'image/heic', 'image/heif', 'application/pdf'];

const blob = z.strictObject({ mimeType: z.string(), data: z.base64(), displayName: z.string().optional() });
const part = z
  .strictObject({
    text: z.string(),
    thought: z.boolean(),
    thoughtSignature: z.string(),
    inlineData: blob,
    functionCall: z.strictObject({ id: z.string().optional(), name: z.string().min(1), args: jsonObject.optional() }),
    functionResponse: z.strictObject({
      id: z.string().optional(),
      name: z.string().min(1),
      response: jsonObject,
      parts: z.array(z.strictObject({ inlineData: blob })).default([]),
    }),
  })
  .partial();
const content = z.strictObject({ role: z.string().default('user'), parts: z.array(part).default([]) });
const declaration = z.strictObject({
  name: z.string(),
  description: z.string().default(''),
  parameters: jsonObject.optional(),
  parametersJsonSchema: jsonObject.optional(),
});
const generationConfig = z
  .strictObject({
    maxOutputTokens: z.int().min(1),
    temperature: z.number().min(0).max(2),
    topP: z.number(),
    topK: z.number(),
    seed: z.int(),
    candidateCount: z.int(),
    stopSequences: z.array(z.string()),
    responseMimeType: z.string(),
    responseSchema: jsonObject,
    responseJsonSchema: jsonObject,
    thinkingConfig: z
      .strictObject({
        includeThoughts: z.boolean(),
        thinkingBudget: z.int().min(-1).max(32_768),
        thinkingLevel: z
          .string()
          .toLowerCase()
          .pipe(z.enum(['minimal', 'low', 'medium', 'high'])),
      })
      .partial(),
  })
  .partial();
const requestBody = z.strictObject({
  contents: z.array(content).default([]),
  systemInstruction: content.optional(),
  tools: z.array(z.strictObject({ functionDeclarations: z.array(declaration).min(1).max(512) })).default([]),
  toolConfig: z
    .strictObject({
      functionCallingConfig: z.strictObject({
        mode: z.enum(['AUTO', 'ANY', 'NONE', 'VALIDATED']).optional(),
        allowedFunctionNames: z.array(z.string()).optional(),
      }),
    })
    .optional(),
  safetySettings: z.array(jsonObject).optional(),
  generationConfig: generationConfig.default({}),
});
export type GeminiRequest = z.output<typeof requestBody>;
type Content = z.output<typeof content>;
type Part = z.output<typeof part>;

/** Parses a generateContent request, or refuses it. A model is taken for Gemini 3 unless it is named as older. */
export function parseGeminiRequest(body: JsonObject, model: string, signatures: Signatures): GeminiRequest {
  const request = parsePayload(requestBody, body);
  const { contents, systemInstruction } = request;
  if (contents.length === 0) refuse('* GenerateContentRequest.contents: contents is not specified');
  if (systemInstruction) checkParts(systemInstruction, 'system_instruction', model);
  for (const [index, entry] of contents.entries()) {
    if (entry.role !== 'user' && entry.role !== 'model') refuse('Please use a valid role: user, model.');
    checkParts(entry, `contents[${index}]`, model);
  }
  checkTurns(contents);
  checkSignatures(contents, model, signatures);
  checkTools(request);
  checkThinking(request, model);
  return request;
}

export function isBeforeGemini3(model: string): boolean {
  return /^gemini-[12]\./.test(model);
}

function checkParts({ parts }: Content, at: string, model: string): void {
  if (parts.every(({ text, thoughtSignature }) => text === '' && thoughtSignature === undefined)) {
    refuse(`* GenerateContentRequest.${at}.parts: contents.parts must not be empty.`);
  }
  for (const [index, { text, inlineData, functionCall, functionResponse }] of parts.entries()) {
    if ([text, inlineData, functionCall, functionResponse].filter((data) => data !== undefined).length !== 1) {
      refuse(
        `* GenerateContentRequest.${at}.parts[${index}].data: required oneof field 'data' must have one initialized field`,
      );
    }
    const attached = functionResponse?.parts.map((inner) => inner.inlineData) ?? [];
    if (attached.length > 0 && isBeforeGemini3(model)) {
      refuse('Multimodal function responses are not supported for this model.');
    }
    for (const media of [inlineData, ...attached]) {
      if (media && !MEDIA_TYPES.includes(media.mimeType)) refuse(`Unsupported MIME type: ${media.mimeType}`);
    }
    const dangling = refsIn(functionResponse?.response).find(
      (ref) => !attached.some((media) => media.displayName === ref),
    );
    if (dangling !== undefined) {
      refuse(
        `The referenced name \`${dangling}\` in function_response.response does not match to a display_name in the function_response.parts.`,
      );
    }
  }
}

function refsIn(value: Json | undefined): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return isObject(value) && typeof value.$ref === 'string' ? [value.$ref] : Object.values(value).flatMap(refsIn);
}

function checkTurns(contents: Content[]): void {
  const callsOf = (entry?: Content) => entry?.parts.flatMap(({ functionCall }) => functionCall ?? []) ?? [];
  for (const [index, entry] of contents.entries()) {
    const before = contents[index - 1];
    if (callsOf(entry).length > 0 && (entry.role !== 'model' || before?.role !== 'user')) {
      refuse(
        'Please ensure that function call turn comes immediately after a user turn or after a function response turn.',
      );
    }
    const calls = callsOf(before);
    const responses = entry.parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    if (responses.length > 0 && (calls.length === 0 || entry.role !== 'user')) {
      refuse('Please ensure that function response turn comes immediately after a function call turn.');
    }
    const names = (list: { id?: string; name: string }[]) => list.map(({ id, name }) => `${name} ${id}`).sort();
    if (names(calls).join() !== names(responses).join()) {
      refuse(
        'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.',
      );
    }
  }
  // The newer models say the same of any other part that follows the last function responses in their turn.
  const last = contents.at(-1);
  const hasTail = last?.parts.some((piece) => piece.functionResponse) && !last.parts.at(-1)?.functionResponse;
  if (last?.role === 'model' || hasTail) refuse('Requests ending with a model turn are not supported.');
}

function checkSignatures(contents: Content[], model: string, signatures: Signatures): void {
  for (const { thoughtSignature } of contents.flatMap(({ parts }) => parts)) {
    if (thoughtSignature === undefined || PLACEHOLDER_SIGNATURES.includes(thoughtSignature)) continue;
    if (!signatures.has(thoughtSignature)) refuse('Corrupted thought signature.');
  }
  if (isBeforeGemini3(model)) return;
  // Only the current turn is checked. It starts at the last user message that is not a function's response.
  const start = contents.findLastIndex(
    ({ role, parts }) => role === 'user' && !parts.some((piece) => piece.functionResponse),
  );
  for (const [index, { parts }] of contents.entries()) {
    const first = parts.find(({ functionCall }) => functionCall);
    if (index < start || first === undefined || first.thoughtSignature) continue;
    refuse(
      `Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly, and missing thought_signature may lead to degraded model performance. Additional data, function call \`default_api:${first.functionCall?.name}\` , position ${index + 1}.`,
    );
  }
}

function checkTools({ tools, toolConfig }: GeminiRequest): void {
  if (toolConfig && tools.length === 0) refuse('Function calling config is set without function_declarations.');
  const seen = new Set<string>();
  for (const [group, { functionDeclarations }] of tools.entries()) {
    for (const [index, { name, parameters, parametersJsonSchema }] of functionDeclarations.entries()) {
      const at = `tools[${group}].function_declarations[${index}]`;
      if (!/^[a-zA-Z_][\w.:-]{0,127}$/.test(name)) {
        refuse(
          `* GenerateContentRequest.${at}.name: Invalid function name. Must start with a letter or an underscore. Must be alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or dashes (-), with a maximum length of 128.`,
        );
      }
      if (seen.has(name)) refuse(`Duplicate function declaration found: ${name}`);
      seen.add(name);
      if (parameters && parametersJsonSchema) {
        refuse(`* GenerateContentRequest.${at}: parameters_json_schema must not be set when parameters is set.`);
      }
      if (parameters) checkOpenApiSchema(parameters, `${at}.parameters`);
      if (parametersJsonSchema) checkJsonSchema(parametersJsonSchema, `${at}.parameters_json_schema`);
    }
  }
}

function checkThinking({ generationConfig: { thinkingConfig = {} } }: GeminiRequest, model: string): void {
  const { thinkingLevel, thinkingBudget } = thinkingConfig;
  if (thinkingLevel && thinkingBudget !== undefined)
    refuse('You can only set only one of thinking budget and thinking level.');
  if (thinkingLevel && isBeforeGemini3(model)) refuse('Thinking level is not supported for this model.');
  if (!model.includes('-pro')) return;
  if (thinkingLevel === 'minimal') refuse('Thinking level MINIMAL is not supported for this model.');
  if (thinkingBudget === 0) refuse('Budget 0 is invalid. This model only works in thinking mode.');
}

export function geminiPrompt(request: GeminiRequest, model: string, signatures: Signatures): Prompt {
  const { systemInstruction, contents, generationConfig: config } = request;
  return {
    model,
    tools: request.tools
      .flatMap(({ functionDeclarations }) => functionDeclarations)
      .map(({ name, description, parameters, parametersJsonSchema }) => ({
        name,
        description,
        schema: parametersJsonSchema ?? parameters ?? {},
      })),
    history: [
      ...(systemInstruction?.parts ?? []).flatMap((piece) => itemsOf(piece, 'system')),
      ...contents.flatMap(({ role, parts }) => [
        // The model reads its earlier reasoning from the signature, and not from the summary's text.
        ...parts.flatMap(({ thoughtSignature = '' }): HistoryItem[] => {
          const text = signatures.get(thoughtSignature);
          return text ? [{ kind: 'thinking', text }] : [];
        }),
        ...parts.flatMap((piece) => itemsOf(piece, role === 'model' ? 'assistant' : 'user')),
      ]),
    ],
    effort: config.thinkingConfig?.thinkingLevel,
    maxOutputTokens: config.maxOutputTokens,
  };
}

function itemsOf(piece: Part, kind: 'system' | 'user' | 'assistant'): HistoryItem[] {
  const { text, thought, inlineData, functionCall, functionResponse } = piece;
  if (functionCall) return [{ kind: 'call', name: functionCall.name, input: functionCall.args ?? {} }];
  if (inlineData) return [{ kind: 'image', mediaType: inlineData.mimeType, data: inlineData.data }];
  if (functionResponse === undefined) return text && !thought ? [{ kind, text }] : [];
  const { response, parts } = functionResponse;
  return [
    { kind: 'result', text: valueText(response.output ?? response.error ?? response) },
    ...parts.flatMap((inner) => itemsOf(inner, kind)),
  ];
}
