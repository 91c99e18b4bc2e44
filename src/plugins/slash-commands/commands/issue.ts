import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';
import { perform, recentConversation, runWorkflow } from '../workflows/draft.ts';

const TASK = `Write a GitHub issue about the topic or, with no topic, about the open problem in the conversation. Give it \
a specific title. For a bug, the Markdown body has the steps, what was expected and what happened. For a feature, it has \
the need and the proposal. Leave out what the material does not tell you, and any secret.`;

export default defineCommand({
  name: 'issue',
  description: 'Draft a GitHub issue from a topic or the conversation, and on a yes file it with gh',
  requiredPermission: 'danger-full-access',
  overridable: true,
  argsSchema: z.object({ topic: z.string().optional() }),
  run({ topic }, context) {
    const conversation = recentConversation(context);
    if (!topic && !conversation) throw new Error('Say what the issue is about: /issue <topic>');
    return runWorkflow(
      {
        task: TASK,
        material: { Conversation: conversation, Topic: topic },
        question: "File this issue in the project's GitHub repository?",
        act: ({ title, body }) =>
          perform(context, 'gh', ['issue', 'create', `--title=${title}`, '--body-file=-'], body),
      },
      context,
    );
  },
});
