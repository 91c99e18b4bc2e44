import * as z from 'zod';
import { unlessAborted } from '../../lib/async/abort.ts';
import { currentBranch } from '../../lib/files/git-dirs.ts';
import { realPath } from '../../lib/files/paths.ts';
import type { ConversationApi, Status, ToolCall } from '../../sdk/index.ts';
import { compact, compactsAt } from '../agent/compaction.ts';
import type { Conversation } from '../history/conversation.ts';
import { typedText } from '../history/entries.ts';
import type { History } from '../history/history.ts';
import { findLog } from '../history/listing.ts';
import { activeBranch } from '../history/log-reader.ts';
import { replay, type CallDescription } from '../history/replay.ts';
import { estimateBlocks, estimateText } from '../history/tokens.ts';
import type { ToolSpec } from '../model/contract.ts';
import { summarizeCall } from '../scheduler/call-summary.ts';
import type { ApiContext } from './context.ts';
import type { Rows } from './row.ts';

const MAX_NOTE_CHARS = 20_000;

export const conversationRows: Rows<ConversationApi> = {
  id: {
    handler:
      ({ services }) =>
      () =>
        services.activeConversation.current.header.id,
    open: { kind: 'sync', summary: "The conversation's id." },
  },
  file: {
    handler:
      ({ services }) =>
      () =>
        services.activeConversation.current.file,
    open: { kind: 'sync', summary: "The path of the conversation's log, which the sandbox hides from the plugin." },
  },
  status: {
    handler:
      ({ agent, grant }) =>
      () => {
        const status = statusOf(agent);
        // A title quotes the first prompt.
        return grant === undefined || grant.uses.includes('conversation') ? status : { ...status, title: undefined };
      },
    open: {
      kind: 'sync',
      summary:
        'The model, the mode, the size of the context, the git branch, and the tokens and cost so far. With `conversation` it also has the title.',
    },
  },
  replay: {
    handler:
      ({ agent }) =>
      () =>
        replay(branchOf(agent), (call) => describeCall(call, agent)),
    open: {
      needs: 'conversation',
      kind: 'sync',
      summary: 'The history as events, oldest first.',
      remote: (events) => [...events],
    },
  },
  transcript: {
    handler: ({ agent }) =>
      async function* () {
        yield* (await import('../history/transcript.ts')).readTranscript(agent.conversation);
      },
    open: {
      needs: 'conversation',
      kind: 'stream',
      summary: 'All entries of the conversation, including those from before a compaction.',
    },
  },
  prompts: {
    handler:
      ({ agent }) =>
      () =>
        branchOf(agent).flatMap((entry) =>
          entry.type === 'prompt' && !entry.steering ? { id: entry.id, text: typedText(entry), at: entry.at } : [],
        ),
    open: { needs: 'conversation', kind: 'sync', summary: "The user's prompts." },
  },
  contextParts: {
    handler:
      ({ agent }) =>
      async () =>
        contextParts(await prefixOf(agent), agent.conversation.history),
    open: { needs: 'conversation', kind: 'async', summary: 'Estimates of what fills the context window.' },
  },
  costBreakdown: {
    handler:
      ({ agent }) =>
      async () =>
        (await import('../history/cost-breakdown.ts')).breakDownCost(agent.conversation, agent.client),
    open: { needs: 'conversation', kind: 'async', summary: 'The results, cache misses and plugins that cost most.' },
  },
  systemPrompt: {
    handler:
      ({ agent }) =>
      async () =>
        (await prefixOf(agent)).system.join('\n\n'),
    open: { needs: 'conversation', kind: 'async', summary: 'The system prompt.' },
  },
  todos: {
    handler:
      ({ agent }) =>
      () =>
        agent.conversation.history.todos,
    open: { needs: 'conversation', kind: 'sync', summary: 'The to-do list.' },
  },
  setTodos: {
    handler:
      ({ agent }) =>
      (todos) => {
        agent.conversation.record({ type: 'todos', todos });
        agent.events.emit({ type: 'todos', todos });
      },
  },
  addNote: {
    handler:
      ({ agent, plugin, grant }) =>
      (text) =>
        agent.conversation.note(grant?.isThirdParty ? `The plugin ${plugin} says: ${text}` : text),
    open: {
      needs: 'prompt',
      kind: 'sync',
      summary: "Tells the model something with the next request, in up to 20,000 characters under the plugin's name.",
      args: () => [z.string().max(MAX_NOTE_CHARS).describe('text')],
      maxPerMinute: 30,
    },
  },
  beginBackgroundWork: {
    handler:
      ({ agent }) =>
      (options) =>
        agent.beginBackgroundWork(options),
  },
  list: {
    handler:
      ({ services }) =>
      async (limit) =>
        services.store.list(limit),
    open: {
      needs: 'session',
      kind: 'async',
      summary: "This project's conversations, newest first.",
      args: () => [z.int().positive().optional().describe('limit')],
    },
  },
  rename: {
    handler:
      ({ agent, services }) =>
      (title) => {
        services.activeConversation.current.rename(title);
        agent.main.reportStatus();
      },
    open: {
      needs: 'session',
      kind: 'sync',
      summary: 'Gives the conversation a title of up to 120 characters.',
      args: ({ line }) => [line.describe('title')],
      maxPerMinute: 10,
    },
  },
  sideQuestion: {
    handler:
      ({ agent, services }) =>
      async (question, signal) => {
        const { askSideQuestion } = await import('../agent/side-question.ts');
        await unlessAborted(agent.prepareModel(), signal);
        const isIdle = services.turns.current?.conversation === undefined;
        return askSideQuestion(agent, question, isIdle, signal).finally(() => agent.reportStatus());
      },
  },
  clear: {
    handler:
      ({ agent, services }) =>
      async () => {
        await agent.endConversation();
        await switchTo(agent, services.store.create(), 'clear');
      },
    open: {
      needs: 'session',
      kind: 'async',
      summary: 'Starts a new conversation. The old one stays on disk.',
      maxPerMinute: 10,
    },
  },
  resume: {
    handler:
      ({ agent, services: { activeConversation, store, workspace } }) =>
      async (reference) => {
        const { header, file } = activeConversation.current;
        if (reference === header.id) return;
        const wanted = findLog(workspace, reference);
        if (wanted !== realPath(file)) await switchTo(agent, await store.open(wanted), 'resume');
      },
    open: {
      needs: 'session',
      kind: 'async',
      summary: 'Switches to the conversation with this id or id prefix.',
      // Not a file, which could be one that the plugin wrote.
      args: () => [
        z
          .string()
          .regex(/^[\da-f-]+$/i, "must be a conversation's id")
          .describe('id'),
      ],
      maxPerMinute: 10,
    },
  },
  fork: {
    handler:
      ({ agent, services: { activeConversation, store } }) =>
      async () => {
        const copy = store.copy(activeConversation.current.entries());
        copy.save();
        await switchTo(agent, copy, 'fork');
      },
    open: { needs: 'session', kind: 'async', summary: 'Continues in a copy of the conversation.', maxPerMinute: 10 },
  },
  compact: {
    handler:
      (caller) =>
      async (focus = '', signal = caller.signal()) => {
        const { agent } = caller;
        agent.systemPrompt.reloadProject();
        await compact(agent, { trigger: 'manual', focus }, signal);
        agent.reportStatus();
      },
    open: {
      needs: 'session',
      kind: 'async',
      summary: 'Replaces the history with a summary.',
      args: ({ line }) => [line.optional().describe('focus')],
      maxPerMinute: 10,
    },
  },
  position: {
    handler:
      ({ services }) =>
      () =>
        services.activeConversation.current.position,
  },
  rewind: {
    handler:
      ({ agent, services }) =>
      (target) => {
        const { current } = services.activeConversation;
        const id = 'position' in target ? target.position : target.beforePrompt;
        const entry = current.entries().find((candidate) => candidate.id === id);
        if (entry === undefined && id !== '') throw new Error('That point is not in this conversation.');
        current.jumpTo(('position' in target ? entry?.id : entry?.parentId) ?? null);
        agent.inbox.silence();
        if ('beforePrompt' in target && entry !== undefined) void services.subagents.stopSince(entry.at);
        announce(agent, 'rewind');
      },
  },
};

function branchOf({ services }: ApiContext): ReturnType<typeof activeBranch> {
  return activeBranch(services.activeConversation.current.entries());
}

function describeCall({ name, input }: ToolCall, { tools, services }: ApiContext): CallDescription {
  const manifest = tools.find(name)?.manifest;
  return { summary: summarizeCall(input, manifest, services.workspace.cwd), display: manifest?.display };
}

/** As it was sent, or before the first request as it would be. */
async function prefixOf(agent: ApiContext): Promise<Parameters<typeof contextParts>[0]> {
  const { history } = agent.conversation;
  if (history.prefixModel !== undefined) return history;
  agent.systemPrompt.reloadProject();
  return agent.systemPrompt.compose();
}

async function switchTo(
  agent: ApiContext,
  conversation: Conversation,
  cause: 'clear' | 'resume' | 'fork',
): Promise<void> {
  // Nobody would read their reports.
  if (cause !== 'fork') await agent.services.subagents.clear();
  agent.services.activeConversation.switchTo(conversation, cause === 'clear' ? cause : 'resume');
  if (cause !== 'fork') agent.inbox.clear();
  announce(agent, cause);
}

function announce(agent: ApiContext, cause: 'clear' | 'resume' | 'fork' | 'rewind'): void {
  const { events, activeConversation } = agent.services;
  events.emit({ type: 'conversation', cause });
  events.emit({ type: 'todos', todos: activeConversation.current.history.todos });
  agent.reportStatus();
}

function statusOf(agent: ApiContext): Status {
  const { header, title, history, spending } = agent.conversation;
  return {
    sessionId: header.id,
    title,
    branch: currentBranch(agent.services.workspace.cwd),
    model: agent.client.describe(agent.model).id,
    effort: agent.effort,
    mode: agent.mode,
    contextTokens: history.tokens,
    contextWindow: agent.window.size(),
    compactsAt: compactsAt(agent),
    items: agent.services.pluginHost.statusItems(),
    tasks: agent.services.tasks.counts(),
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
