import { messageOf } from '../../lib/errors.ts';
import { clipText } from '../../lib/text/strings.ts';
import { textOf, type Message } from '../../sdk/index.ts';
import type { History } from '../history/history.ts';
import { keptFrom } from '../history/message-list.ts';
import { estimateMessages } from '../history/tokens.ts';
import type { Agent } from './contract.ts';
import { LimitError } from './meter.ts';
import { sideRequest } from './side-request.ts';

const KEPT_MESSAGES = 4;
/** The most of the window that the kept messages may fill before their long texts are cut. */
const KEPT_SHARE = 0.35;
/** The share of the threshold that a context must gain between compactions, if the last one left it nearly full. */
const MIN_GROWTH = 0.1;
const MIN_CLIP = 200;

const INSTRUCTION = `The conversation so far is about to be replaced by your summary of it. Call no tool. Write what \
you would need to carry on with nothing else: the user's goals and every constraint or correction they gave, decisions \
and their reasons, an approved plan in full, the skills in use, files read or changed with the details that matter, \
commands that work, errors and their fixes, and what remains to do. Keep names, paths and numbers exact.`;

export interface CompactionCause {
  trigger: 'manual' | 'auto';
  focus?: string;
  /** How many times in a row the server has refused the prompt as too long. */
  overflows?: number;
}

export function isNearlyFull({ conversation: { history }, window }: Agent): boolean {
  const size = window.size();
  const regrown = Math.min(size, (history.compactedTokens ?? 0) + size * window.threshold() * MIN_GROWTH);
  if (history.tokens < Math.max(size * window.threshold(), regrown)) return false;
  // With little to drop, compacting again would gain nothing. If the prompt then overflows, it is cut instead.
  return keptFrom(history.messageList.messages(), KEPT_MESSAGES) > KEPT_MESSAGES;
}

/** Replaces the older messages with a summary. The log keeps them. */
export async function compact(agent: Agent, cause: CompactionCause, signal: AbortSignal): Promise<void> {
  const { conversation } = agent;
  const { trigger, focus = '', overflows = 0 } = cause;
  // The summary's request needs a prefix that suits the model, which may have changed.
  await agent.systemPrompt.update();
  const messages = conversation.history.messageList.messages();
  const cut = keptFrom(messages, KEPT_MESSAGES);
  if (trigger === 'manual' && cut === 0) throw new Error('The conversation is too short to compact.');
  const tokensBefore = conversation.history.tokens;
  agent.events.emit({ type: 'compaction_start' });

  const { context = '' } = await agent.fireHooks('PreCompact', { trigger, focus }, signal);
  const guidance = `${focus}\n${conversation.secrets.mask(context)}`.trim();
  const dropped = messages.slice(0, cut);
  const room = (agent.window.size() * KEPT_SHARE) / 4 ** Math.max(0, overflows - 1);
  const written = cut > 1 && overflows < 2 ? await askForSummary(agent, dropped, guidance, signal) : undefined;
  const kept = messages.slice(cut);
  const clip = overflows > 1 || estimateMessages(kept) > room ? clipLength(kept, room) : undefined;
  const earlier = clipText(written ?? outline(dropped), Math.floor(room * 2));
  const summary = frame(earlier, conversation.history);
  conversation.record({ type: 'compaction', summary, keep: KEPT_MESSAGES, clip, tokensBefore });
  if (clip !== undefined) {
    const text = `The latest messages do not fit the model's window, so it sees only the start and end of each text over ${clip} characters.`;
    agent.events.emit({ type: 'notice', level: 'warning', text });
  }

  const started = await agent.fireHooks('SessionStart', { source: 'compact' }, signal);
  if (started.context !== undefined) conversation.note(started.context);
  agent.events.emit({ type: 'compaction_end', trigger, tokensBefore, tokensAfter: conversation.history.tokens });
}

/** The characters that each block may keep, so that all of them fit in `room` tokens. */
function clipLength(messages: readonly Message[], room: number): number {
  const blocks = messages.reduce((sum, { content }) => sum + content.length, 0);
  return Math.max(MIN_CLIP, Math.floor((room * 3) / Math.max(1, blocks)));
}

/** The request is a prefix of the last one with an instruction added, so nearly all of it is read from the cache. */
async function askForSummary(
  agent: Agent,
  dropped: Message[],
  focus: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const last = dropped.at(-1);
  if (last?.role !== 'user') return undefined;
  const text = focus === '' ? INSTRUCTION : `${INSTRUCTION}\nGive most room to this: ${focus}`;
  const messages: Message[] = [
    ...dropped.slice(0, -1),
    { role: 'user', content: [...last.content, { type: 'text', text }] },
  ];
  let failure = 'The model wrote none.';
  try {
    // Forbidding tools would void the cache, so it waits until the model has ignored the instruction.
    for (const toolChoice of [undefined, 'none'] as const) {
      const request = { ...agent.nextRequest(), messages, toolChoice, rawEvents: false };
      const { content, stopReason } = await sideRequest(agent, request, agent.conversation, signal);
      if (stopReason === 'refusal') break;
      const summary = textOf(content).trim();
      if (stopReason !== 'tool_use' && summary !== '') return summary;
    }
  } catch (error) {
    if (signal.aborted || error instanceof LimitError) throw error;
    failure = messageOf(error);
  }
  agent.events.emit({
    type: 'notice',
    level: 'warning',
    text: `A plain outline takes the place of the summary. ${failure}`,
  });
  return undefined;
}

function frame(earlier: string, { request, todos }: History): string {
  const list = todos.map(({ status, content }) => `- [${status}] ${content}`).join('\n');
  const parts = [
    `The earlier conversation no longer fits. This is what it came to:\n\n${earlier}`,
    request.length > 0 && `The user's current request, word for word:\n\n${request.join('\n\n')}`,
    list !== '' && `Your to-do list:\n${list}`,
    'Read a file again before you rely on its exact content, and load again any skill that the task still needs.',
  ];
  return parts.filter((part) => part !== false).join('\n\n');
}

/** A summary that needs no model: a short line for each thing that was said or done. */
function outline(messages: readonly Message[]): string {
  const lines = messages.flatMap(({ role, content }, index) =>
    content.flatMap((block) => {
      // The first message holds the first request, or an earlier summary.
      if (block.type === 'text')
        return `${role}: ${clipText(block.text, index === 0 ? 8000 : role === 'user' ? 1500 : 400)}`;
      if (block.type === 'tool_use') return `called ${block.name} ${clipText(JSON.stringify(block.input), 200)}`;
      if (block.type !== 'tool_result' || !block.is_error) return [];
      return `failed: ${clipText(textOf(block.content.filter((part) => part.type === 'text')), 200)}`;
    }),
  );
  return lines.join('\n') || '(Nothing was dropped, but long texts were cut.)';
}
