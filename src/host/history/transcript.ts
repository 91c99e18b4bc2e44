import type { AssistantBlock, ContentBlock, Json, TranscriptEntry } from '../../sdk/index.ts';
import type { Conversation } from './conversation.ts';
import { shownReply } from './shown-reply.ts';

/** All that the model was told, said and did on the present branch, oldest first. Its thinking is left out. */
export async function* readTranscript(conversation: Conversation): AsyncGenerator<TranscriptEntry, void> {
  let tools = new Map<string, string>();
  for await (const { entry, number } of conversation.streamBranch()) {
    if (entry.type === 'prompt') yield { number, kind: 'prompt', content: [...text(entry.text), ...entry.blocks] };
    if (entry.type === 'note') yield { number, kind: 'note', content: text(entry.text) };
    if (entry.type === 'compaction') yield { number, kind: 'summary', content: text(entry.summary) };
    if (entry.type === 'reply') {
      const { content } = shownReply(entry.reply);
      tools = new Map(content.flatMap((block) => (block.type === 'tool_use' ? [[block.id, block.name]] : [])));
      yield { number, kind: 'reply', content: content.flatMap(shown) };
    }
    if (entry.type === 'result') {
      const { content, isError } = entry.result;
      const call = { tool: tools.get(entry.callId) ?? '', summary: entry.summary, isError };
      yield { number, kind: 'result', call, content };
    }
  }
}

function text(value: string): ContentBlock[] {
  return [{ type: 'text', text: value }];
}

function shown(block: AssistantBlock): TranscriptEntry['content'] {
  if (block.type === 'text') return text(block.text);
  if (block.type !== 'tool_use') return [];
  return [{ type: 'text', text: `Call of ${block.name}: ${unescaped(block.input)}`, callOf: block.name }];
}

/** JSON's escapes would hide quotes and line breaks from a search. */
function unescaped(value: Json | undefined): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return value.map(unescaped).join('\n');
  return Object.entries(value)
    .map(([key, field]) => `${key}: ${unescaped(field)}`)
    .join('\n');
}
