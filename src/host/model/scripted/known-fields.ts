import * as z from 'zod';
import type { RequestBody } from './request-rules.ts';

const MESSAGE_FIELDS = ['role', 'content', 'output_config', 'clear_at'];
const TOOL_FIELDS = [
  'type',
  'name',
  'description',
  'input_schema',
  'cache_control',
  'defer_loading',
  'eager_input_streaming',
  'strict',
  'allowed_callers',
  'input_examples',
];
/** Besides `type`. A block of another type is not checked, so that a script can play one that the API adds later. */
const BLOCK_FIELDS = new Map([
  ['text', ['text', 'citations', 'cache_control']],
  ['image', ['source', 'transformations', 'cache_control']],
  ['document', ['source', 'citations', 'context', 'title', 'cache_control']],
  ['thinking', ['thinking', 'signature']],
  ['redacted_thinking', ['data']],
  ['tool_use', ['id', 'name', 'input', 'caller', 'toolset_name', 'cache_control']],
  ['tool_result', ['tool_use_id', 'content', 'is_error', 'status', 'toolset_name', 'cache_control']],
  ['tool_reference', ['tool_name', 'cache_control']],
]);

const nestedBlocks = z.array(z.looseObject({ type: z.string() })).catch([]);

/** The API refuses a field that it does not know in a message, a block or a client's tool. */
export function unknownFieldProblem({ tools, system, messages }: RequestBody): string | undefined {
  const [path] = [
    ...tools.flatMap((tool, index) =>
      'input_schema' in tool ? unknownIn(tool, TOOL_FIELDS, `tools.${index}.custom`) : [],
    ),
    ...unknownInBlocks(system, 'system'),
    ...messages.flatMap((message, index) => [
      ...unknownIn(message, MESSAGE_FIELDS, `messages.${index}`),
      ...unknownInBlocks(message.content, `messages.${index}.content`),
    ]),
  ];
  return path && `${path}: Extra inputs are not permitted`;
}

function unknownInBlocks(blocks: z.output<typeof nestedBlocks>, path: string): string[] {
  return blocks.flatMap((block, index) => {
    const fields = BLOCK_FIELDS.get(block.type);
    if (fields === undefined) return [];
    const nested = block.type === 'tool_result' ? nestedBlocks.parse(block.content) : [];
    return [
      ...unknownIn(block, ['type', ...fields], `${path}.${index}`),
      ...unknownInBlocks(nested, `${path}.${index}.content`),
    ];
  });
}

function unknownIn(value: object, known: readonly string[], path: string): string[] {
  return Object.keys(value).flatMap((field) => (known.includes(field) ? [] : `${path}.${field}`));
}
