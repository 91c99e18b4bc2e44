import { factsOf } from '../catalog.ts';
import type { RequestBody } from './request-rules.ts';

const MIN_THINKING_BUDGET = 1024;

/** What the service does differently from one Claude model to the next. It is kept apart from what claw believes. */
export interface ModelTraits {
  generation: number;
  /** It cannot be told not to think, or to call a tool. */
  alwaysThinks: boolean;
  writesUpdates: boolean;
  takesSystemMessages: boolean;
  takesEffortMessages: boolean;
}

/** Undefined for a model that is not Claude, which is held to none of these rules. */
export function traitsOf(model: string): ModelTraits | undefined {
  const facts = factsOf(model);
  if (facts === undefined) return undefined;
  const { generation, name } = facts;
  const alwaysThinks = generation > 5 && !name.includes('haiku');
  return {
    generation,
    alwaysThinks,
    writesUpdates: alwaysThinks || name === 'claude-fable-5',
    takesSystemMessages: generation >= 4.8 && name !== 'claude-sonnet-5',
    takesEffortMessages: generation > 5 || name === 'claude-opus-5',
  };
}

/** Why this model would refuse a request that another may take, if it would. */
export function modelProblem(body: RequestBody): string | undefined {
  const traits = traitsOf(body.model);
  const last = body.messages.findLast(({ role }) => role !== 'system');
  const isPaused = last?.content.some(({ type }) => type === 'server_tool_use');
  const takesPrefill = traits !== undefined && traits.generation < 4.6;
  if (last?.role !== 'user' && !isPaused && !takesPrefill) return 'the last message must be from the user';
  if (traits === undefined) return undefined;

  const { generation, alwaysThinks } = traits;
  const { thinking, tool_choice, output_config } = body;
  const system = body.messages.filter(({ role }) => role === 'system');
  const unsupported: [string, boolean][] = [
    ...['temperature', 'top_p', 'top_k'].map((field): [string, boolean] => [field, field in body && generation >= 4.7]),
    ['thinking.budget_tokens', thinking?.type === 'enabled' && generation >= 4.7],
    ['adaptive thinking', thinking?.type === 'adaptive' && generation < 4.6],
    ['disabled thinking', thinking?.type === 'disabled' && alwaysThinks],
    ['a forced tool_choice', (tool_choice?.type === 'any' || tool_choice?.type === 'tool') && alwaysThinks],
    ['the effort xhigh', output_config?.effort === 'xhigh' && generation < 4.7],
    ["role 'system'", system.length > 0 && !traits.takesSystemMessages],
    ['an effort in a message', system.some((message) => message.output_config) && !traits.takesEffortMessages],
  ];
  const [feature] = unsupported.find(([, isUsed]) => isUsed) ?? [];
  if (feature !== undefined) return `${feature} is not supported on ${body.model}`;
  const budget = thinking?.budget_tokens;
  return budget !== undefined && (budget < MIN_THINKING_BUDGET || budget >= body.max_tokens)
    ? `thinking.budget_tokens must be at least ${MIN_THINKING_BUDGET}, and less than max_tokens`
    : undefined;
}
