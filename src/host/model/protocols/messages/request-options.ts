import type { ModelInfo } from '../../../../sdk/index.ts';
import { factsOf } from '../../catalog.ts';
import type { ModelRequest } from '../../contract.ts';

/** What improves a request and can be left out with no change to the history, each with the words that a refusal names it by. */
const NAMED_BY = {
  'eager input': /eager_input_streaming|fine-grained-tool-streaming/i,
  'progress updates': /thinking\W.{0,30}display|display.{0,80}(updates|summarized)/i,
  'block binding': /block_binding|thinking-binding/i,
  'interleaved thinking': /interleaved/i,
  'system notes': /messages\W+\d+\W+role|role\b.{0,40}system|system\W+(role|message)/i,
};
const UNNAMED_BETA = /^(?!.*-20\d\d-\d\d-\d\d).*(anthropic.beta|beta (flag|header))/i;

export type RequestOption = keyof typeof NAMED_BY;

/** The options that the model has and the request has a use for, less those that the server has refused. */
export function optionsOf(request: ModelRequest, model: ModelInfo): RequestOption[] {
  const generation = factsOf(model.name)?.generation;
  if (generation === undefined || model.api !== 'anthropic') return [];
  const hasTools = request.tools.length > 0;
  const applies: [RequestOption, boolean][] = [
    ['eager input', hasTools],
    ['progress updates', asksForUpdates(request, model)],
    ['block binding', generation > 5],
    ['interleaved thinking', hasTools && generation < 4.6],
    ['system notes', model.takesEffortMessages && request.messages.some((message) => 'instructions' in message)],
  ];
  return applies.flatMap(([option, isUseful]) => (isUseful && !request.refusedOptions?.includes(option) ? option : []));
}

/** These models write their notes between calls as thinking. Only this display tells the notes from reasoning. */
export function asksForUpdates({ refusedOptions }: ModelRequest, model: ModelInfo): boolean {
  const { name = '', generation = 0 } = factsOf(model.name) ?? {};
  const writesUpdates = /fable|mythos-5-/.test(name) || (generation >= 5.5 && !name.includes('haiku'));
  return writesUpdates && !refusedOptions?.includes('progress updates');
}

/** Those of a request's options that a refusal names. One of some beta, without its name, may mean any of them. */
export function optionsNamedIn(message: string, options: readonly RequestOption[]): RequestOption[] {
  return options.filter((option) => NAMED_BY[option].test(message) || UNNAMED_BETA.test(message));
}
