import type { AssistantBlock, Reply } from '../../sdk/index.ts';

/** A reply as the person reads it, with its progress updates as text. The log and the model keep them as they came. */
export function shownReply(reply: Reply): Reply {
  if (!reply.thinkingIsUpdates) return reply;
  const content = reply.content.map((block): AssistantBlock =>
    block.type === 'thinking' && block.thinking ? { type: 'text', text: block.thinking } : block,
  );
  return { ...reply, content };
}
