import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { openShell } from '../../support/shell.ts';

const FILES = [
  'a',
  '.claude/settings.json',
  '.claw/rules/a.md',
  '.husky/pre-commit',
  '.mcp.json',
  'web/.claude/x',
  'web/b',
];
const DATE = '2020-01-01T00:00:00Z';
const SET_UP = `git config --global protocol.file.allow always
  git init -q -b main ../lib; git -C ../lib commit -q --allow-empty -m lib
  git init -q --bare ../remotes/origin; git remote add origin ../remotes/origin
  edit() { for file in ${FILES.join(' ')}; do mkdir -p $(dirname $file); echo $1 >> $file; done; git add -A; git commit -qm $1; }
  edit first; git push -q origin main; git switch -qc one; edit second; git switch -qc two main; git rm -rq .claude .husky
  git commit -qm third; git switch -q main`;
const STATE = `git status --porcelain --branch --ignored; git for-each-ref; git stash list; git ls-files -s; git worktree list
  git config --local -l; git -C ../remotes/origin for-each-ref; git submodule status
  find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort`;

const file = fc.constantFrom(...FILES);
const branch = fc.constantFrom('main', 'one', 'two');
const command = fc.oneof(
  file.map((name) => `mkdir -p $(dirname ${name}); echo more >> ${name}`),
  fc.tuple(file, fc.constantFrom('.', 'web', 'moved')).map(([from, to]) => `git mv ${from} ${to}`),
  fc
    .constantFrom('.claude', '.husky', 'web')
    .chain((folder) => fc.constantFrom(`git mv ${folder} renamed`, `git rm -rf ${folder}`)),
  fc
    .tuple(
      fc.constantFrom(
        'switch',
        'merge',
        'rebase',
        'reset --hard',
        'cherry-pick',
        'push -u origin',
        'worktree add tree',
      ),
      branch,
    )
    .map((words) => `git ${words.join(' ')}`),
  fc
    .constantFrom(
      'add -A; git commit -m work',
      'stash -u',
      'stash pop',
      'clean -fdx',
      'gc',
      'worktree add -b side tree; git worktree remove tree',
      'submodule add ../../lib deps/lib',
      'submodule deinit -f --all; git submodule update --init',
      'sparse-checkout set web',
      'sparse-checkout disable',
      'remote rename origin upstream',
      'branch -m renamed',
      'config user.name me',
    )
    .map((rest) => `git ${rest}`),
);

test('random git commands leave the same repository with the sandbox on and off', { timeout: 240_000 }, async () => {
  const play = async (lines, confinement) => {
    const { run, outside, policy, processes, dir } = openShell({
      env: { GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE },
    });
    outside(SET_UP);
    policy.writable.push(`${dir}/remotes`);
    const exitCodes = [];
    for (const line of lines) exitCodes.push((await run(line, confinement)).exitCode);
    await processes.close();
    return { exitCodes, state: outside(`(${STATE}) 2>&1`).replaceAll(dir, '') };
  };
  const property = fc.asyncProperty(fc.array(command, { minLength: 12, maxLength: 20 }), async (lines) => {
    expect(await play(lines, 'workspace-write')).toEqual(await play(lines, 'danger-full-access'));
  });
  await fc.assert(property, { seed: 12, numRuns: 8, endOnFailure: true });
});
