import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';
import { fileCount, listed, message, objectionTo, parseWords, restore } from '../restoration.ts';

export default defineCommand({
  name: 'undo',
  description: 'Take back the file changes of the last prompt, or the last undo or rewind',
  requiredPermission: 'workspace-write',
  argsSchema: z.object({ steps: z.string().optional().describe('How many steps, then --yes or --skip-conflicts') }),
  async run(args, context) {
    const { checkpoints, conversation } = context.host;
    const { words, ...switches } = parseWords(args.steps);
    const steps = words.join(' ') || '1';
    if (!/^[1-9]\d*$/.test(steps)) throw new Error('Usage: /undo [steps] [--yes] [--skip-conflicts]');
    const plan = await checkpoints.planUndo(Number(steps));
    if (!plan) return message('There is nothing to undo.');
    const { subject, position } = plan;
    if (plan.paths.length + plan.conflicts.length === 0 && position === undefined) {
      const { views } = message(
        `There is nothing to take back from ${subject}. To go further back, give a number of steps.`,
      );
      return { views: [...views, ...listed('Changed by a command and not captured:', plan.uncaptured)] };
    }

    const scope = position === undefined ? fileCount(plan) : `${fileCount(plan)} and the conversation`;
    const objection = await objectionTo(plan, `Take back ${subject} (${scope})?`, switches, context);
    if (objection) return objection;
    await restore(plan, context, position === undefined ? undefined : () => conversation.rewind({ position }));
    return message(`Took back ${subject} (${scope}). Undo again to reverse this.`);
  },
});
