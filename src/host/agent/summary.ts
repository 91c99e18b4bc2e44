import { messageOf } from '../../lib/errors.ts';
import { clipText } from '../../lib/text/strings.ts';
import { textOf, type Message, type Reply } from '../../sdk/index.ts';
import type { Agent } from './contract.ts';
import { LimitError } from './meter.ts';
import { sideRequest } from './side-request.ts';
import { retryIfStale } from './stale-prefix.ts';

const INSTRUCTION = `The conversation so far is about to be replaced by your summary of it. Call no tool. The user's \
requests are kept word for word, so do not copy them. Write a detailed summary of what else you would need to carry on: \
what the user has answered or turned down, decisions and their reasons, an approved plan in full, the skills in use, \
files read or changed with the details that matter, commands that work, errors and their fixes, and what remains to \
do. Keep names, paths and numbers exact.`;

/** For the messages before `cut`. They were once a whole request, so the cache holds all but the instruction. */
export async function askForSummary(
  agent: Agent,
  cut: number,
  focus: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const suffix = focus === '' ? INSTRUCTION : `${INSTRUCTION}\nGive most room to this: ${focus}`;
  const send = (toolChoice: 'none' | undefined): Promise<Reply> => {
    const { messages, cacheTtl, ...base } = agent.nextRequest();
    // Nothing will read this prefix again, so it gets breakpoints only where they find it in the cache.
    const isCached = toolChoice === undefined && Date.now() < agent.conversation.history.cachedUntil;
    const request = { ...base, messages: messages.slice(0, cut), suffix, toolChoice, rawEvents: false };
    return sideRequest(agent, isCached ? { ...request, cacheTtl } : request, agent.conversation, signal);
  };
  let failure = 'The model wrote none.';
  try {
    // Forbidding tools would void the cache, so it waits until the model has ignored the instruction.
    for (const toolChoice of [undefined, 'none'] as const) {
      const { content, stopReason } = await retryIfStale(agent, () => send(toolChoice));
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

/** A summary that needs no model: a short line for each thing that was said or done. */
export function outline(messages: readonly Message[]): string {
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
