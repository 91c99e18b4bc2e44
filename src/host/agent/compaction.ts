import { clipText } from '../../lib/text/strings.ts';
import type { Message } from '../../sdk/index.ts';
import { keptFrom } from '../history/message-list.ts';
import { estimateBlocks, estimateMessages, estimateText } from '../history/tokens.ts';
import type { Agent } from './contract.ts';
import { promptExceedsWindow } from './prompt-size.ts';

/** Every step pays for the whole context, so by default it stays far below a large window. */
const DEFAULT_LIMIT_TOKENS = 150_000;
const DEFAULT_LIMIT_SHARE = 0.8;
/** The recent work that stays word for word: this share of the messages after the first, up to this many tokens. */
const RECENT_SHARE = 0.15;
const RECENT_TOKENS = 20_000;
const MIN_KEPT_MESSAGES = 4;
/** The room for the person's earlier requests: this share of the limit, up to this many tokens. */
const REQUESTS_SHARE = 1 / 6;
const REQUESTS_TOKENS = 25_000;
/** The most of the window that the kept messages may fill before their long texts are cut. */
const KEPT_SHARE = 0.35;
/** The share of the limit that a context must gain between compactions, if the last one left it nearly full. */
const MIN_GROWTH = 0.1;
const MIN_CLIP = 200;

export interface CompactionCause {
  trigger: 'manual' | 'auto';
  focus?: string;
  /** How many times in a row the server has refused the prompt as too long. */
  overflows?: number;
}

/** The size of the context at which the next compaction is due. */
export function compactsAt(agent: Agent): number {
  const { conversation, window } = agent;
  const limit = limitOf(agent);
  const regrown = Math.min(window.size(), (conversation.history.compactedTokens ?? 0) + limit * MIN_GROWTH);
  return Math.round(Math.max(limit, regrown));
}

function limitOf({ conversation, window }: Agent): number {
  const [size, share] = [window.size(), window.threshold()];
  if (share !== undefined) return size * share;
  // The current request stays whole. If it is most of the context, a compaction loses the cache and frees little.
  const requestTokens = estimateText(conversation.history.currentRequest?.text ?? '');
  return Math.min(Math.max(DEFAULT_LIMIT_TOKENS, 2 * requestTokens), size * DEFAULT_LIMIT_SHARE);
}

export function isNearlyFull(agent: Agent): boolean {
  const { history } = agent.conversation;
  if (history.tokens < compactsAt(agent) || promptExceedsWindow(agent)) return false;
  // With little to drop, compacting again would gain nothing. If the prompt then overflows, it is cut instead.
  return keptFrom(history.messageList.messages(), MIN_KEPT_MESSAGES) > MIN_KEPT_MESSAGES;
}

/** Replaces the older messages with a summary. The log keeps them. */
export async function compact(agent: Agent, cause: CompactionCause, signal: AbortSignal): Promise<void> {
  const { conversation } = agent;
  const { trigger, focus = '', overflows = 0 } = cause;
  // The summary's request needs a prefix that suits the model, which may have changed.
  await agent.systemPrompt.update();
  const messages = conversation.history.messageList.messages();
  const keep = Math.max(MIN_KEPT_MESSAGES, overflows > 1 ? 0 : recentCount(messages));
  const cut = keptFrom(messages, keep);
  const isOnlySummary = cut === 1 && conversation.history.isCompacted;
  if (trigger === 'manual' && (cut === 0 || isOnlySummary))
    throw new Error('The conversation is too short to compact.');
  const tokensBefore = conversation.history.tokens;
  agent.events.emit({ type: 'compaction_start' });

  const { context = '' } = await agent.fireHooks('PreCompact', { trigger, focus }, signal);
  const guidance = `${focus}\n${conversation.secrets.mask(context)}`.trim();
  const scale = 1 / 4 ** Math.max(0, overflows - 1);
  const room = agent.window.size() * KEPT_SHARE * scale;
  const [{ askForSummary, outline }, { frame }] = await Promise.all([
    import('./summary.ts'),
    import('./summary-frame.ts'),
  ]);
  const written = cut > 1 && overflows < 2 ? await askForSummary(agent, cut, guidance, signal) : undefined;
  const kept = messages.slice(cut);
  const clip = overflows > 1 || estimateMessages(kept) > room ? clipLength(kept, room) : undefined;
  const summary = frame({
    summary: clipText(written ?? outline(messages.slice(0, cut)), Math.floor(room * 2)),
    // A request among the kept messages needs no second copy.
    requests: conversation.history.requests.filter(({ message }) => message < cut || clip !== undefined),
    currentFrom: conversation.history.currentRequest?.entry ?? 0,
    requestTokens: Math.min(REQUESTS_TOKENS, limitOf(agent) * REQUESTS_SHARE) * scale,
    todos: conversation.history.todos,
    logTool: agent.tools.offered().find(({ role }) => role === 'conversation-log')?.name,
  });
  conversation.record({ type: 'compaction', summary, keep, clip, tokensBefore });
  if (clip !== undefined) {
    const text = `The latest messages do not fit the model's window, so it sees only the start and end of each text over ${clip} characters.`;
    agent.events.emit({ type: 'notice', level: 'warning', text });
  }

  const started = await agent.fireHooks('SessionStart', { source: 'compact' }, signal);
  if (started.context !== undefined) conversation.note(started.context);
  agent.events.emit({ type: 'compaction_end', trigger, tokensBefore, tokensAfter: conversation.history.tokens });
}

/** How many of the last messages, from a reply on, fit in the room for recent work. */
function recentCount(messages: readonly Message[]): number {
  let room = Math.min(RECENT_TOKENS, estimateMessages(messages.slice(1)) * RECENT_SHARE);
  let count = 0;
  for (const [index, { role, content }] of messages.toReversed().entries()) {
    room -= estimateBlocks(content);
    if (room < 0) break;
    if (role === 'assistant') count = index + 1;
  }
  return count;
}

/** The characters that each block may keep, so that all of them fit in `room` tokens. */
function clipLength(messages: readonly Message[], room: number): number {
  const blocks = messages.reduce((sum, { content }) => sum + content.length, 0);
  return Math.max(MIN_CLIP, Math.floor((room * 3) / Math.max(1, blocks)));
}
