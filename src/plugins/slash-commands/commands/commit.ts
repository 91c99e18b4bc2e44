import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { defineCommand, type Context } from '../../../sdk/index.ts';
import { changesIn, git, lastCommit, repositoryRoot, tryGit, untrackedFiles, type Changes } from '../git.ts';
import { diffMaterial, messageFrom, perform, recentConversation, runWorkflow } from '../workflows/draft.ts';

const TASK = `Write the commit message for these changes, in the style of the recent commits. Keep the subject under 72 \
characters. Add a body only to say why, where the subject does not.`;

/** What a commit can hold, with the `git add` flag that stages it. */
const SCOPES = {
  staged: { stage: undefined, question: 'Commit the staged changes?' },
  tracked: { stage: '--update', question: 'Stage these files and commit?' },
  all: { stage: '--all', question: 'Stage these files and commit?' },
};
type CommitScope = keyof typeof SCOPES;

export default defineCommand({
  name: 'commit',
  description: 'Draft a message for the staged changes, and commit on a yes',
  requiredPermission: 'workspace-write',
  overridable: true,
  argsSchema: z.object({ hint: z.string().optional() }),
  async run({ hint }, context) {
    const { host } = context;
    const root = await repositoryRoot(host);
    if (await git(host, 'ls-files', '--unmerged', '--', ':/'))
      throw new Error('There are merge conflicts. Resolve them first.');
    const scope = await chooseScope(context);
    const changes = await changesOf(scope, context);
    const { stage, question } = SCOPES[scope];
    return runWorkflow(
      {
        task: TASK,
        material: {
          'Recent commits': await tryGit(host, 'log', '-10', '--format=%s'),
          Conversation: recentConversation(context),
          Files: changes.files.join('\n'),
          ...diffMaterial({ root, patch: changes.patch }, context),
          "The programmer's hint": hint,
        },
        question,
        views: [{ type: 'list', title: 'Files', items: changes.files }],
        async act(draft) {
          if (!isDeepStrictEqual(await changesOf(scope, context), changes)) {
            throw new Error(
              'The changes are no longer those that you saw, so nothing was committed. Run /commit again.',
            );
          }
          if (stage) await perform(context, 'git', ['add', stage, '--', ':/']);
          return perform(context, 'git', ['commit', '--file=-'], messageFrom(draft));
        },
      },
      context,
    );
  },
});

async function chooseScope(context: Context): Promise<CommitScope> {
  const countOf = async (scope: CommitScope): Promise<number> => (await changesOf(scope, context)).files.length;
  if ((await countOf('staged')) > 0) return 'staged';
  const [tracked, all] = await Promise.all([countOf('tracked'), countOf('all')]);
  if (all === 0) throw new Error('There is nothing to commit.');
  const choices = [
    ...(tracked > 0 ? [{ value: 'tracked', label: `The changed files that git tracks (${tracked})` }] : []),
    ...(all > tracked ? [{ value: 'all', label: `All files, new ones too (${all})` }] : []),
  ];
  const [answer] = (await context.ask({ text: 'Nothing is staged. What should the commit hold?', choices })) ?? [];
  if (answer === 'tracked' || answer === 'all') return answer;
  throw new Error('Nothing is staged. Stage what belongs in the commit with "git add", and run /commit again.');
}

async function changesOf(scope: CommitScope, { host }: Context): Promise<Changes> {
  const { files, patch } = await changesIn(host, [scope === 'staged' ? '--cached' : await lastCommit(host)]);
  return { files: scope === 'all' ? [...files, ...(await untrackedFiles(host))] : files, patch };
}
