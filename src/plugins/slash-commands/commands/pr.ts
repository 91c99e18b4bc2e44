import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';
import { changesIn, defaultBranch, git, mainRemote, repositoryRoot, tryGit } from '../git.ts';
import { diffMaterial, perform, recentConversation, runWorkflow } from '../workflows/draft.ts';

const TASK = `Write the pull request for these commits: a title under 72 characters, then a Markdown body that says what \
changes and why, and what a reviewer should check. Claim no test that the material does not show. Follow the template, if \
there is one.`;
const TEMPLATES = ['.github/pull_request_template.md', '.github/PULL_REQUEST_TEMPLATE.md'];

export default defineCommand({
  name: 'pr',
  description: 'Draft a pull request for this branch, and on a yes push it and open it with gh',
  requiredPermission: 'danger-full-access',
  overridable: true,
  argsSchema: z.object({ hint: z.string().optional() }),
  async run({ hint }, context) {
    const { host } = context;
    const root = await repositoryRoot(host);
    const branch = await tryGit(host, 'branch', '--show-current');
    const remote = await mainRemote(host);
    if (remote === undefined)
      throw new Error('This repository has no remote. Add one with "git remote add origin <url>".');
    const { base, ref } = (await defaultBranch(host)) ?? {};
    if (base === undefined)
      throw new Error(`The default branch of ${remote} is unknown. Run "git remote set-head ${remote} --auto".`);
    if (!branch || branch === base)
      throw new Error(`A pull request needs a branch other than ${base}. Run "git switch -c <name>".`);
    const commits = (await git(host, 'log', '--format=%h %s', `${ref}..HEAD`)).split('\n').filter(Boolean);
    if (commits.length === 0) throw new Error(`${branch} has no commits that ${base} lacks. Run /commit first.`);

    const { files, patch } = await changesIn(host, [`${ref}...HEAD`]);
    const templates = await Promise.all(TEMPLATES.map((file) => tryGit(host, 'cat-file', 'blob', `HEAD:${file}`)));
    return runWorkflow(
      {
        task: TASK,
        material: {
          Template: templates.find(Boolean),
          Conversation: recentConversation(context),
          Commits: await git(host, 'log', '--format=%B', `${ref}..HEAD`),
          Files: files.join('\n'),
          ...diffMaterial({ root, patch }, context),
          "The programmer's hint": hint,
        },
        question: `Push ${branch} to ${remote} and open this pull request against ${base}?`,
        views: [{ type: 'list', title: 'Commits', items: commits }],
        async act({ title, body }) {
          // Without gh, the push would be half of what was agreed.
          await perform(context, 'gh', ['--version']);
          await perform(context, 'git', [
            'push',
            '--set-upstream',
            '--',
            remote,
            `refs/heads/${branch}:refs/heads/${branch}`,
          ]);
          return perform(context, 'gh', ['pr', 'create', `--base=${base}`, `--title=${title}`, '--body-file=-'], body);
        },
      },
      context,
    );
  },
});
