import path from 'node:path';
import * as z from 'zod';
import { realPath, resolvePath } from '../../../lib/files/paths.ts';
import { defineCommand } from '../../../sdk/index.ts';
import { parseWords, SWITCHES_USAGE } from '../undo/arguments.ts';
import { message, takeBack } from '../undo/take-back.ts';
import { limitViews } from '../undo/views.ts';

const USAGE = `Usage: /undo [steps] [paths] ${SWITCHES_USAGE}`;

export default defineCommand({
  name: 'undo',
  description: 'Take back the changes of the last prompt, or the last undo or rewind',
  requiredPermission: 'workspace-write',
  argsSchema: z.object({ steps: z.string().optional().describe('How many steps, then any paths to limit it to') }),
  async run(args, context) {
    const { checkpoints, conversation } = context.host;
    const { words, ...switches } = parseWords(args.steps, USAGE);
    const steps = /^-?\d+$/.test(words[0] ?? '') ? Number(words.shift()) : 1;
    if (steps < 1) throw new Error(USAGE);
    // A link is a change of its own, so only the folders on the way to it are followed.
    const paths = words
      .map((word) => resolvePath(word, context))
      .map((file) => path.join(realPath(path.dirname(file)), path.basename(file)));
    const plan = await checkpoints.planUndo(steps, paths);
    if (!plan && paths.length > 0)
      throw new Error(`No step changed ${words.join(' or ')}. /changes lists what did change.`);
    if (!plan) return message('There is nothing to undo.');
    const { subject, position, isUnfinished } = plan;
    if (plan.changes.length + plan.conflicts.length === 0 && position === undefined && !isUnfinished) {
      return message(
        `There is nothing to take back from ${subject}. To go further back, give a number of steps.`,
        limitViews(plan),
      );
    }
    const moveConversation = position === undefined ? undefined : () => conversation.rewind({ position });
    const { views, isError } = await takeBack(
      plan,
      { ...switches, moveConversation, next: 'Undo again to reverse this.' },
      context,
    );
    return { views, isError };
  },
});
