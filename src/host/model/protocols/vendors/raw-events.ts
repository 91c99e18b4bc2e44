// Programs that read a stream's own events know only the Messages API's, so other vendors' are given in that form.
import type * as Library from '@earendil-works/pi-ai';
import type { JsonObject, Reply } from '../../../../sdk/index.ts';

export function rawEventOf(event: Library.AssistantMessageEvent, model: string): JsonObject | undefined {
  if (event.type === 'start') {
    const usage = { input_tokens: 0, output_tokens: 0 };
    return {
      type: 'message_start',
      message: { id: '', type: 'message', role: 'assistant', model, content: [], usage },
    };
  }
  if (event.type === 'done' || event.type === 'error') return undefined;
  const index = event.contentIndex;
  const delta = (value: JsonObject): JsonObject => ({ type: 'content_block_delta', index, delta: value });
  switch (event.type) {
    case 'text_start':
    case 'thinking_start':
    case 'toolcall_start':
      return { type: 'content_block_start', index, content_block: emptyBlock(event.partial.content[index]) };
    case 'text_delta':
      return delta({ type: 'text_delta', text: event.delta });
    case 'thinking_delta':
      return delta({ type: 'thinking_delta', thinking: event.delta });
    case 'toolcall_delta':
      return delta({ type: 'input_json_delta', partial_json: event.delta });
    default:
      return { type: 'content_block_stop', index };
  }
}

export function closingEvents({ stopReason, usage }: Reply): JsonObject[] {
  const delta = { stop_reason: stopReason, stop_sequence: null };
  return [{ type: 'message_delta', delta, usage: { ...usage } }, { type: 'message_stop' }];
}

/** The Responses API's ids come as `call|item`, of which the first names the call. */
export function callIdOf({ id }: Library.ToolCall): string {
  return id.replace(/\|.*/, '');
}

function emptyBlock(block: Library.AssistantMessage['content'][number] | undefined): JsonObject {
  if (block?.type === 'toolCall') return { type: 'tool_use', id: callIdOf(block), name: block.name, input: {} };
  return block?.type === 'thinking' ? { type: 'thinking', thinking: '', signature: '' } : { type: 'text', text: '' };
}
