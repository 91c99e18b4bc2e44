import type { ConversationApi, Status } from '../../sdk/index.ts';
import { compact } from '../agent/compaction.ts';
import type { Conversation } from '../history/conversation.ts';
import { activeBranch } from '../history/log-reader.ts';
import { replay } from '../history/replay.ts';
import type { Runtime } from '../session/runtime.ts';
import { modeOf } from '../session/scope.ts';
import { contextParts } from './context-parts.ts';

export function conversationApi(runtime: Runtime): ConversationApi {
  const { services, scope } = runtime;
  const { state, store, outbox } = services;
  const branch = (): ReturnType<typeof activeBranch> => activeBranch(state.conversation.entries());
  const prefix = async (): Promise<Parameters<typeof contextParts>[0]> => {
    const { history } = scope.conversation();
    return history.briefedModel === undefined ? runtime.briefer().compose() : history;
  };

  function switchTo(conversation: Conversation, cause: 'clear' | 'resume' | 'fork'): void {
    state.conversation.close();
    state.conversation = conversation;
    state.pendingStart = cause === 'clear' ? cause : 'resume';
    announce(cause);
  }

  function announce(cause: 'clear' | 'resume' | 'fork' | 'rewind'): void {
    outbox.emit({ type: 'conversation', cause });
    outbox.emit({ type: 'todos', todos: state.conversation.history.todos });
    reportStatus(runtime);
  }

  return {
    id: () => state.conversation.header.id,
    file: () => state.conversation.file,
    status: () => statusOf(runtime),
    replay: () => replay(branch()),
    prompts: () =>
      branch().flatMap((entry) =>
        entry.type === 'prompt' && !entry.steering ? { id: entry.id, text: entry.text, at: entry.at } : [],
      ),
    contextParts: async () => contextParts(await prefix(), scope.conversation().history),
    systemPrompt: async () => (await prefix()).system.join('\n\n'),
    todos: () => scope.conversation().history.todos,
    setTodos(todos) {
      scope.conversation().record({ type: 'todos', todos });
      scope.emit({ type: 'todos', todos });
    },
    addNote: (text) => scope.conversation().note(text),
    list: async (limit) => store.list(limit),
    async clear() {
      await runtime.sessionHooks.end('clear');
      switchTo(store.create(), 'clear');
    },
    async resume(reference) {
      if (reference !== state.conversation.header.id) switchTo(await store.open(reference), 'resume');
    },
    async fork() {
      const copy = store.copy(state.conversation.entries());
      copy.save();
      switchTo(copy, 'fork');
    },
    position: () => state.conversation.position,
    rewind(target) {
      const id = 'position' in target ? target.position : target.beforePrompt;
      const entry = state.conversation.entries().find((candidate) => candidate.id === id);
      if (entry === undefined && id !== '') throw new Error('That point is not in this conversation.');
      state.conversation.jumpTo(('position' in target ? entry?.id : entry?.parentId) ?? null);
      announce('rewind');
    },
    async compact(focus, signal) {
      for await (const event of compact(runtime.agent(), { trigger: 'manual', focus }, signal)) scope.emit(event);
      reportStatus(runtime);
    },
  };
}

export function reportStatus(runtime: Runtime): void {
  if (runtime.scope.depth === 0) runtime.scope.emit({ type: 'status', status: statusOf(runtime) });
}

function statusOf(runtime: Runtime): Status {
  const { services, scope } = runtime;
  const { header, history, spending } = scope.conversation();
  return {
    sessionId: header.id,
    model: services.client.describe(scope.model()).id,
    effort: services.choices.effort,
    mode: modeOf(services, scope),
    contextTokens: history.tokens,
    contextWindow: runtime.window().size(),
    ...spending,
  };
}
