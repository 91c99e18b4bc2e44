import type { BetaThinkingConfigParam } from '@anthropic-ai/sdk/resources/beta/messages';
import type { Messages } from '@anthropic-ai/sdk/resources/messages';
import type { Effort, Message, ModelInfo } from '../../../../sdk/index.ts';
import { factsOf } from '../../catalog.ts';
import type { EffortChange, ModelRequest, ToolSpec } from '../../contract.ts';
import { hasOlderApi } from './betas.ts';
import { encodeHistory, splitsOffInstructions, wellFormedJson } from './encoded-history.ts';
import { optionsOf, type RequestOption } from './request-options.ts';

type CacheControl = Messages.CacheControlEphemeral;

/** Of the API's four cache breakpoints, two go to the system prompt and two to the history. */
const SYSTEM_BREAKPOINTS = 2;
/** How an encoded message ends, from within its last block, from within its content and after that. */
const BLOCK_END = '}]}';
const CONTENT_END = ']}';
const MESSAGE_END = '}';
const MIN_THINKING_BUDGET = 1024;
/** The first deferred tool changes a hidden start of the prompt. With this one there from the start, no load does. */
const PLACEHOLDER_TOOL: ToolSpec = {
  name: 'claw_unused',
  description: 'Never call.',
  input_schema: { type: 'object' },
  defer_loading: true,
};

/** The JSON of a request, in pieces. What earlier requests held is not encoded again. */
export function encodeRequest(
  request: ModelRequest,
  model: ModelInfo,
  output: { max_tokens: number; stream?: true } = { max_tokens: model.maxOutputTokens, stream: true },
): Buffer[] {
  // A fallback model, or another provider after a resume, may take only the latest effort.
  const { effortChanges = [] } = request;
  const effort = model.takesEffortMessages ? request.effort : (effortChanges.at(-1)?.effort ?? request.effort);
  const cacheControl = cacheControlFor(request, model);
  const hasTools = request.tools.length > 0 || Boolean(request.serverTools?.length);
  const options = optionsOf(request, model);
  const fields = {
    model: model.name,
    ...output,
    ...reasoning(model, effort, options),
    tool_choice: hasTools && request.toolChoice ? { type: request.toolChoice } : undefined,
  };
  return [
    Buffer.from(wellFormedJson(fields).slice(0, -1)),
    ...(hasTools ? [toolsField(request, model, options.includes('eager input') && !hasOlderApi(model))] : []),
    systemField(request.system, cacheControl),
    Buffer.from(',"messages":['),
    ...history(request, model.takesEffortMessages ? effortChanges : [], cacheControl, options.includes('system notes')),
    Buffer.from(']}'),
  ];
}

function cacheControlFor({ cacheTtl }: ModelRequest, model: ModelInfo): CacheControl | undefined {
  if (cacheTtl === undefined) return undefined;
  const keepsAnHour = model.provider !== 'bedrock' || (factsOf(model.id)?.generation ?? 0) >= 4.5;
  return cacheTtl === '1h' && keepsAnHour ? { type: 'ephemeral', ttl: '1h' } : { type: 'ephemeral' };
}

/** Thinking and effort, in the form that the model takes. A model that is not Claude gets neither. */
function reasoning(
  model: ModelInfo,
  effort: Effort | undefined,
  options: readonly RequestOption[],
): { thinking?: BetaThinkingConfigParam; output_config?: Messages.OutputConfig } {
  const facts = factsOf(model.id);
  if (facts === undefined) return {};
  if (facts.generation >= 4.6) {
    const level = effort === 'xhigh' && facts.generation < 4.7 ? 'high' : effort;
    const thinking: BetaThinkingConfigParam = {
      type: 'adaptive',
      display: options.includes('progress updates') ? 'updates' : 'summarized',
      // Otherwise one block that no longer fits the prefix costs a request, and all of the thinking.
      block_binding: options.includes('block binding') ? { prefix_mismatch_behavior: 'drop_block' } : undefined,
    };
    return { thinking, output_config: level && { effort: level } };
  }
  const share = { low: 1 / 16, medium: 1 / 8, high: 1 / 4, xhigh: 1 / 2, max: 3 / 4 }[effort ?? 'high'];
  const budget_tokens = Math.floor(model.maxOutputTokens * share);
  return budget_tokens < MIN_THINKING_BUDGET ? {} : { thinking: { type: 'enabled', budget_tokens } };
}

const encodedTools = new WeakMap<readonly ToolSpec[], { hasPlaceholder: boolean; isEager: boolean; bytes: Buffer }>();

/** Unless a tool `isEager`, the server holds its input back until it is whole, and a long one looks like a stall. */
function toolsField(
  { tools, serverTools, defersTools = false }: ModelRequest,
  model: ModelInfo,
  isEager: boolean,
): Buffer {
  const encode = (list: readonly object[]): Buffer => Buffer.from(`,"tools":${wellFormedJson(list)}`);
  const own = (): ToolSpec[] =>
    tools.map((tool) => ({ ...tool, grammar: undefined, eager_input_streaming: isEager || undefined }));
  if (serverTools?.length) return encode([...own(), ...serverTools]);
  const hasPlaceholder = defersTools && model.defersTools;
  const known = encodedTools.get(tools);
  if (known?.hasPlaceholder === hasPlaceholder && known.isEager === isEager) return known.bytes;
  const end = tools.findLastIndex((tool) => !tool.defer_loading) + 1;
  const bytes = encode(hasPlaceholder ? own().toSpliced(end, 0, PLACEHOLDER_TOOL) : own());
  encodedTools.set(tools, { hasPlaceholder, isEager, bytes });
  return bytes;
}

const encodedSystems = new WeakMap<readonly string[], { mark: string; bytes: Buffer }>();

function systemField(system: readonly string[], cacheControl: CacheControl | undefined): Buffer {
  const mark = JSON.stringify(cacheControl ?? null);
  const known = encodedSystems.get(system);
  if (known?.mark === mark) return known.bytes;
  const blocks = system
    .filter((text) => text.trim() !== '')
    .map((text, index) => ({
      type: 'text',
      text,
      cache_control: index < SYSTEM_BREAKPOINTS ? cacheControl : undefined,
    }));
  const bytes = Buffer.from(blocks.length === 0 ? '' : `,"system":${wellFormedJson(blocks)}`);
  encodedSystems.set(system, { mark, bytes });
  return bytes;
}

function history(
  { messages, suffix }: ModelRequest,
  effortChanges: readonly EffortChange[],
  cacheControl: CacheControl | undefined,
  hasSystemNotes: boolean,
): Buffer[] {
  const { bytes, ends } = encodeHistory(messages, hasSystemNotes);
  const insertions: { at: number; json: string }[] = [];
  for (const index of cacheControl === undefined ? [] : breakpoints(messages)) {
    const json = `,"cache_control":${JSON.stringify(cacheControl)}`;
    insertions.push({ at: (ends[index] ?? 0) - BLOCK_END.length, json });
  }
  if (suffix !== undefined) {
    const json = `,${wellFormedJson({ type: 'text', text: suffix })}`;
    insertions.push({ at: bytes.length - CONTENT_END.length, json });
  }
  for (const { message, effort } of effortChanges) {
    const at = ends[message];
    if (at === undefined) continue;
    const field = `,"output_config":${JSON.stringify({ effort })}`;
    const hasSystemMessage = hasSystemNotes && splitsOffInstructions(messages[message]);
    insertions.push(
      hasSystemMessage
        ? { at: at - MESSAGE_END.length, json: field }
        : { at, json: `,{"role":"system","content":[]${field}}` },
    );
  }
  insertions.sort((a, b) => a.at - b.at);
  const pieces = insertions.flatMap(({ at, json }, index) => [
    bytes.subarray(insertions[index - 1]?.at, at),
    Buffer.from(json),
  ]);
  return [...pieces, bytes.subarray(insertions.at(-1)?.at)];
}

/**
 * The messages that end this request and the one before it. The API looks back only 20 blocks for a cache entry,
 * so without the earlier mark a step with many calls would miss all that the last request wrote.
 */
function breakpoints(messages: readonly Message[]): number[] {
  const lastPromptBefore = (end: number): number =>
    messages.findLastIndex(({ role, content }, index) => index < end && role === 'user' && content.length > 0);
  const latest = lastPromptBefore(messages.length);
  const answer = messages.findLastIndex(({ role }, index) => index < latest && role === 'assistant');
  return [lastPromptBefore(answer), latest].filter((index) => index !== -1);
}
