import { traitsOf } from './model-rules.ts';
import type { ScriptedBlock, SentBlock } from './reply.ts';
import { turnsOf, type RequestBody } from './request-rules.ts';

/** A script's blocks as this model would send them for this request. `betas` is the `anthropic-beta` header. */
export function blocksAsSent(blocks: readonly ScriptedBlock[], body: RequestBody, betas: string): SentBlock[] {
  const { generation = 0, writesUpdates = false } = traitsOf(body.model) ?? {};
  const display = body.thinking?.display ?? (generation >= 4.7 ? 'omitted' : 'summarized');
  const followsCalls = turnsOf(body).at(-1)?.content[0]?.type === 'tool_result';
  const thinks =
    !followsCalls || body.thinking?.type !== 'enabled' || betas.includes('interleaved-thinking-2025-05-14');
  return blocks.flatMap((block): SentBlock[] => {
    if ('update' in block)
      return [writesUpdates ? { thinking: display === 'omitted' ? '' : block.update } : { text: block.update }];
    if (!('thinking' in block)) return [block];
    return thinks ? [{ thinking: display === 'summarized' ? block.thinking : '' }] : [];
  });
}

/** Whether the server says nothing of a call's input until it is whole. */
export function isHeldBack(block: SentBlock, body: RequestBody, betas: string): boolean {
  const tool = body.tools.find(({ name }) => 'tool' in block && name === block.tool);
  if (tool === undefined || traitsOf(body.model) === undefined) return false;
  return !(tool.eager_input_streaming ?? betas.includes('fine-grained-tool-streaming-2025-05-14'));
}
