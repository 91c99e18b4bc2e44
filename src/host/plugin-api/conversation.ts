import type { ConversationApi, Status } from '../../sdk/index.ts';
import { compact, compactsAt } from '../agent/compaction.ts';
import type { Conversation } from '../history/conversation.ts';
import type { History } from '../history/history.ts';
import { activeBranch } from '../history/log-reader.ts';
import { replay } from '../history/replay.ts';
import { estimateBlocks, estimateText } from '../history/tokens.ts';
import type { ToolSpec } from '../model/contract.ts';
import type { ApiContext } from './context.ts';

export function conversationApi(agent: ApiContext): ConversationApi {
  const { activeConversation: active, store, events } = agent.services;
  const branch = (): ReturnType<typeof activeBranch> => activeBranch(active.current.entries());

  /** As it was sent, or before the first request as it would be. */
  async function prefix(): Promise<Parameters<typeof contextParts>[0]> {
    const { history } = agent.conversation;
    if (history.prefixModel !== undefined) return history;
    agent.systemPrompt.reloadProject();
    return agent.systemPrompt.compose();
  }

  function switchTo(conversation: Conversation, cause: 'clear' | 'resume' | 'fork'): void {
    active.switchTo(conversation, cause === 'clear' ? cause : 'resume');
    if (cause !== 'fork') agent.inbox.clear();
    announce(cause);
  }

  function announce(cause: 'clear' | 'resume' | 'fork' | 'rewind'): void {
    events.emit({ type: 'conversation', cause });
    events.emit({ type: 'todos', todos: active.current.history.todos });
    agent.reportStatus();
  }

  return {
    id: () => active.current.header.id,
    file: () => active.current.file,
    status: () => statusOf(agent),
    replay: () => replay(branch()),
    async *transcript() {
      yield* (await import('../history/transcript.ts')).readTranscript(agent.conversation);
    },
    prompts: () =>
      branch().flatMap((entry) =>
        entry.type === 'prompt' && !entry.steering ? { id: entry.id, text: entry.text, at: entry.at } : [],
      ),
    contextParts: async () => contextParts(await prefix(), agent.conversation.history),
    costBreakdown: async () =>
      (await import('../history/cost-breakdown.ts')).breakDownCost(agent.conversation, agent.client),
    systemPrompt: async () => (await prefix()).system.join('\n\n'),
    todos: () => agent.conversation.history.todos,
    setTodos(todos) {
      agent.conversation.record({ type: 'todos', todos });
      agent.events.emit({ type: 'todos', todos });
    },
    addNote: (text) => agent.conversation.note(text),
    beginBackgroundWork: (options) => agent.beginBackgroundWork(options),
    list: async (limit) => store.list(limit),
    async clear() {
      await agent.endConversation();
      switchTo(store.create(), 'clear');
    },
    async resume(reference) {
      if (reference !== active.current.header.id) switchTo(await store.open(reference), 'resume');
    },
    async fork() {
      const copy = store.copy(active.current.entries());
      copy.save();
      switchTo(copy, 'fork');
    },
    position: () => active.current.position,
    rewind(target) {
      const id = 'position' in target ? target.position : target.beforePrompt;
      const entry = active.current.entries().find((candidate) => candidate.id === id);
      if (entry === undefined && id !== '') throw new Error('That point is not in this conversation.');
      active.current.jumpTo(('position' in target ? entry?.id : entry?.parentId) ?? null);
      agent.inbox.silence();
      announce('rewind');
    },
    async compact(focus, signal) {
      agent.systemPrompt.reloadProject();
      await compact(agent, { trigger: 'manual', focus }, signal);
      agent.reportStatus();
    },
  };
}

function statusOf(agent: ApiContext): Status {
  const { header, history, spending } = agent.conversation;
  return {
    sessionId: header.id,
    model: agent.client.describe(agent.model).id,
    effort: agent.effort,
    mode: agent.mode,
    contextTokens: history.tokens,
    contextWindow: agent.window.size(),
    compactsAt: compactsAt(agent),
    ...spending,
  };
}

/** What fills the window: estimates, scaled so that they add up to what the server last measured. */
function contextParts(
  prefix: { system: readonly string[]; tools: readonly ToolSpec[] },
  history: History,
): { label: string; tokens: number }[] {
  const [own = '', ...project] = prefix.system;
  const parts = new Map([
    ['System prompt', estimateText(own)],
    ['Project and memory files', estimateText(project.join(''))],
    ['Tools', estimateText(JSON.stringify(prefix.tools))],
  ]);
  for (const { role, content } of history.messageList.messages()) {
    for (const block of content) {
      const label =
        block.type === 'tool_result' ? 'Tool results' : role === 'user' ? 'Your prompts' : 'Replies and calls';
      parts.set(label, (parts.get(label) ?? 0) + estimateBlocks([block]));
    }
  }
  const estimated = parts.values().reduce((sum, tokens) => sum + tokens, 0);
  const scale = history.prefixModel === undefined ? 1 : history.tokens / estimated;
  return Array.from(parts, ([label, tokens]) => ({ label, tokens: Math.round(tokens * scale) }));
}
