import * as z from 'zod';
import { firstOf } from '../../../lib/text/strings.ts';
import { defineCommand, type View } from '../../../sdk/index.ts';
import { unquote } from '../format.ts';
import { changesIn, filePatches, lastCommit, repositoryRoot, untrackedFiles } from '../git.ts';

const MAX_UNTRACKED = 100;

export default defineCommand({
  name: 'diff',
  description: 'Show the uncommitted changes, staged or not',
  requiredPermission: 'read-only',
  immediate: true,
  argsSchema: z.object({ path: z.string().optional() }),
  async run({ path }, { host }) {
    await repositoryRoot(host);
    const pathspec = path && unquote(path);
    const [{ files, patch }, untracked] = await Promise.all([
      lastCommit(host).then((commit) => changesIn(host, [commit], pathspec)),
      untrackedFiles(host, pathspec),
    ]);
    if (files.length + untracked.length === 0)
      return `There are no uncommitted changes${pathspec ? ` in ${pathspec}` : ''}.`;
    const views = filePatches(patch).map(diffView);
    if (files.length > 0 && patch === '')
      views.push({ type: 'list', title: 'Changed, and hidden by a rule', items: files });
    if (untracked.length > 0)
      views.push({ type: 'list', title: 'Untracked', items: firstOf(untracked, MAX_UNTRACKED) });
    return { views };
  },
});

function diffView(patch: string): View {
  return { type: 'diff', path: /^diff --git .* "?b\/(.*?)"?$/m.exec(patch)?.[1] ?? '', patch };
}
