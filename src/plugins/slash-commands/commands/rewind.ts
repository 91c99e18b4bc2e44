import * as z from 'zod';
import { timeAgo } from '../../../lib/text/durations.ts';
import { shorten } from '../../../lib/text/strings.ts';
import { defineCommand, type Choice, type PastPrompt } from '../../../sdk/index.ts';
import { parseWords, SWITCHES_USAGE } from '../undo/arguments.ts';
import { message, NOTHING_CHANGED, takeBack } from '../undo/take-back.ts';
import { fileCount } from '../undo/views.ts';

const USAGE = `Usage: /rewind [number of the prompt] [both|files|conversation] ${SWITCHES_USAGE}`;
const PARTS: Choice[] = [
  { value: 'both', label: 'Files and conversation' },
  { value: 'files', label: 'Files only' },
  { value: 'conversation', label: 'Conversation only' },
];

export default defineCommand({
  name: 'rewind',
  description: 'Return the files, the conversation or both to just before an earlier prompt',
  // The conversation alone may go back in any mode.
  requiredPermission: 'read-only',
  argsSchema: z.object({ prompt: z.string().optional().describe('Its number, then both, files or conversation') }),
  async run(args, context) {
    const { checkpoints, conversation } = context.host;
    const prompts = conversation.prompts();
    if (prompts.length === 0) return message('There is no earlier prompt to return to.');
    const { words, ...switches } = parseWords(args.prompt, USAGE);
    const pick = async (text: string, choices: Choice[]): Promise<string | undefined> =>
      (await context.ask({ text, choices }))?.[0];

    const counts = await checkpoints.countChangedFiles();
    const choices = prompts.map((prompt, index) => choiceOf(prompt, index + 1, counts.get(prompt.id) ?? 0));
    const number = words[0] ?? (await pick('Go back to just before which prompt?', choices.toReversed()));
    if (number === undefined) {
      if (context.host.interactive) return message(NOTHING_CHANGED);
      const items = choices.map(({ value, label, description }) => `${value}. ${label} (${description})`);
      return { views: [{ type: 'list', title: USAGE, items }] };
    }
    const target = prompts[Number(number) - 1];
    if (!target) throw new Error(`There is no prompt ${number}: choose from 1 to ${prompts.length}. ${USAGE}`);
    const part = words[1] ?? (switches.yes ? 'both' : await pick('What should go back?', PARTS));
    if (part === undefined) return message(`${NOTHING_CHANGED} ${USAGE}`);
    if (words.length > 2 || !PARTS.some(({ value }) => value === part)) throw new Error(USAGE);

    const undone = part === 'conversation' ? [] : prompts.slice(Number(number) - 1);
    const plan = await checkpoints.planRewind(
      undone.map(({ id }) => id),
      target,
    );
    const moveConversation = part === 'files' ? undefined : () => conversation.rewind({ beforePrompt: target.id });
    const { isDone, ...output } = await takeBack(
      plan,
      { ...switches, moveConversation, next: '/undo reverses this.' },
      context,
    );
    return { ...output, draft: isDone && moveConversation ? target.text : undefined };
  },
});

function choiceOf({ text, at }: PastPrompt, number: number, files: number): Choice {
  return {
    value: `${number}`,
    label: shorten(text.trim().replaceAll(/\s+/g, ' '), 70),
    description: `prompt ${number}, ${timeAgo(at)}, ${fileCount(files)}`,
  };
}
