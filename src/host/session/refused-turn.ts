import { firstOf } from '../../lib/text/strings.ts';
import type { LogEntry } from '../history/entries.ts';
import { activeBranch } from '../history/log-reader.ts';
import type { AgentContext } from './agent-context.ts';
import { dataNote } from './data-note.ts';

const MAX_LISTED_FILES = 50;
const ADVICE =
  'Rephrase it, or choose another model with /model. If other prompts are refused too, go back further with /rewind, or /clear.';

/**
 * A server goes on refusing a conversation that holds a refused turn, so this rewinds it and leaves the files. A turn
 * starts at its prompt, or if it has none, after `wakePosition`. Resolves to what the person should know.
 */
export async function rewindRefusedTurn(agent: AgentContext, wakePosition?: string): Promise<string> {
  const { conversation, events, inbox } = agent;
  const branch = activeBranch(conversation.entries());
  const promptAt = firstRefusedPrompt(branch);
  const start = wakePosition === undefined ? promptAt : branch.findIndex(({ id }) => id === wakePosition) + 1;
  const hasActed = branch.slice(start).some(({ type }) => type === 'started');
  const files = hasActed ? await changedFiles(agent, branch.slice(promptAt)) : [];

  conversation.jumpTo(branch[start]?.parentId ?? null);
  if (hasActed) conversation.note(noteOfChanges(files));
  inbox.silence();
  events.emit({ type: 'todos', todos: conversation.history.todos });

  const changes = files.length > 0 ? ' Its changes to files remain, and /undo takes them back.' : '';
  return `The refused turn is left out of the conversation from here on.${changes} ${ADVICE}`;
}

/** Prompts that got no reply went in the same message as the refused one. An earlier claw's log may end in several refusals. */
function firstRefusedPrompt(branch: readonly LogEntry[]): number {
  const prompts = branch.flatMap((entry, at) => (entry.type === 'prompt' && !entry.steering ? at : []));
  const answerBefore = (end: number): number =>
    branch.findLastIndex((entry, at) => at < end && entry.type === 'reply' && entry.reply.stopReason !== 'refusal');
  const lastAnswer = answerBefore(branch.length);
  const refusal = branch.findIndex(({ type }, at) => at > lastAnswer && type === 'reply');
  const earlierTurn = answerBefore(prompts.findLast((at) => at < refusal) ?? 0);
  return prompts.find((at) => at > earlierTurn) ?? 0;
}

async function changedFiles({ host }: AgentContext, entries: readonly LogEntry[]): Promise<string[]> {
  const prompts = entries.filter((entry) => entry.type === 'prompt');
  // Without the list, the note still warns of changes.
  const plan = await host.checkpoints.planReview(prompts).catch(() => undefined);
  return plan?.changes.map((change) => `${change.path} (${change.summary('made')})`) ?? [];
}

/** It repeats nothing that was said in the turn, which could be refused again. */
function noteOfChanges(files: readonly string[]): string {
  const list = files.length === 0 ? '' : `\nChanged: ${firstOf(files, MAX_LISTED_FILES).join(', ')}`;
  const text =
    'A turn was taken out of the conversation here. The edits and commands that you ran in it were not undone, so look before you rely on what you saw earlier.';
  return dataNote(`${text}${list}`, '');
}
