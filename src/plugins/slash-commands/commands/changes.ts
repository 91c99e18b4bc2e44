import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';
import { askRejections } from '../undo/ask.ts';
import { message, reject, scopeOf, selectionOf } from '../undo/take-back.ts';
import { changeViews, inGroups, limitViews, reviewItems, text } from '../undo/views.ts';

export default defineCommand({
  name: 'changes',
  description: 'Review what the last prompt changed, and keep or reject each file or hunk',
  // Looking needs no more. A rejection checks the mode.
  requiredPermission: 'read-only',
  argsSchema: z.object({ scope: z.string().optional().describe('"all" for the whole conversation') }),
  async run({ scope }, context) {
    const { checkpoints, conversation, interactive } = context.host;
    if (scope !== undefined && scope !== 'all') throw new Error('Usage: /changes [all]');
    const plan = await checkpoints.planReview(scope && conversation.prompts());
    if (!plan) return message(`No prompt${scope ? ' of this conversation' : ''} has changed anything.`);
    const views = limitViews(plan);
    if (plan.changes.length === 0) return message(`No change of ${plan.subject} is left to review.`, views);

    const changes = inGroups(plan.changes);
    const diffs = changeViews(changes, 'made');
    const title = `Changes of ${plan.subject}`;
    if (!interactive) return { views: [text(`${title}:`), ...diffs, ...views] };
    const items = reviewItems(changes, () => false);
    const choices = [{ value: 'no', label: 'Keep all' }];
    const rejections = await askRejections(context.ask, { text: title, choices, items, diffs, views });
    if (!rejections?.length) return message(`Kept all changes of ${plan.subject}.`);
    const left = await reject(plan, changes, { subject: plan.subject, items, rejections, isReview: true }, context);
    const rejected = scopeOf(selectionOf(changes, rejections));
    return message(`Rejected ${rejected}. The model is told with your next prompt. /undo reverses this.`, left);
  },
});
