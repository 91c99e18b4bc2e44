import * as z from 'zod';
import { defineCommand, type Choice, type PastPrompt } from '../../../sdk/index.ts';
import { fileCount, message, objectionTo, parseWords, restore } from '../restoration.ts';

const USAGE = 'Usage: /rewind [number of the prompt] [both|files|conversation] [--yes] [--skip-conflicts]';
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
    const { words, ...switches } = parseWords(args.prompt);
    const pick = async (text: string, choices: Choice[]): Promise<string | undefined> =>
      (await context.ask({ text, choices }))?.[0];

    const choices = prompts.map(choiceOf);
    const number = words[0] ?? (await pick('Go back to just before which prompt?', choices.toReversed()));
    if (number === undefined) {
      if (context.host.interactive) return message('Nothing was changed.');
      return {
        views: [{ type: 'list', title: USAGE, items: choices.map(({ value, label }) => `${value}. ${label}`) }],
      };
    }
    const target = prompts[Number(number) - 1];
    if (!target) throw new Error(`There is no prompt ${number}: choose from 1 to ${prompts.length}. ${USAGE}`);
    const part = words[1] ?? (switches.yes ? 'both' : await pick('What should go back?', PARTS));
    if (part === undefined) return message(`Nothing was changed. ${USAGE}`);
    if (words.length > 2 || !PARTS.some(({ value }) => value === part)) throw new Error(USAGE);

    const undone = part === 'conversation' ? [] : prompts.slice(Number(number) - 1);
    const plan = await checkpoints.planRewind(
      undone.map(({ id }) => id),
      target,
    );
    const scope = [part !== 'conversation' && fileCount(plan), part !== 'files' && 'the conversation']
      .filter(Boolean)
      .join(' and ');
    const objection = await objectionTo(plan, `Take back ${plan.subject} (${scope})?`, switches, context);
    if (objection) return objection;
    await restore(plan, context, part === 'files' ? undefined : () => conversation.rewind({ beforePrompt: target.id }));
    const draft = part === 'files' ? undefined : target.text;
    return { ...message(`Took back ${plan.subject} (${scope}). /undo reverses this.`), draft };
  },
});

function choiceOf({ text }: PastPrompt, index: number): Choice {
  return {
    value: `${index + 1}`,
    label: text.trim().replaceAll(/\s+/g, ' ').slice(0, 70).toWellFormed(),
    description: `prompt ${index + 1}`,
  };
}
