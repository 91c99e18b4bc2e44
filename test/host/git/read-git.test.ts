import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readGitOutputs } from '../../../src/host/git/read-git.ts';
import { openShell } from '../../support/shell.ts';

const READS = [
  ['status', '--short'],
  ['status', '-vv'],
  ['diff'],
  ['diff', 'HEAD', '--stat'],
  ['log', '-p'],
  ['show', '--format=%G?'],
];

/** A repository with a changed file, and a program `trap` that records being run. */
function openRepository() {
  const stage = openShell();
  stage.write('../trap', `#!/bin/sh\ntouch ${stage.file('../ran')}\n`, 0o755);
  stage.write('.gitattributes', '* filter=My.driver diff=driver\n');
  stage.outside('echo a | tee changed touched && git add . && git commit -qm first && echo b > changed');
  return { ...stage, trap: stage.file('../trap') };
}

async function expectNothingRuns({ workspace, readGit, outside, exists, file }, provocation) {
  outside(`touch -t 200001010000 touched; ${provocation} || true`);
  expect(exists('../ran'), 'plain git runs the program').toBe(true);
  fs.rmSync(file('../ran'));
  outside('touch -t 200101010000 touched');
  for (const args of READS) {
    await readGit(args);
    expect(exists('../ran'), args.join(' ')).toBe(false);
  }
  expect(await readGitOutputs(workspace, READS)).toHaveLength(READS.length);
  expect(exists('../ran'), 'all in one process').toBe(false);
}

test.each([
  ['core.fsmonitor', 'git status'],
  ['filter.My.driver.clean', 'git diff'],
  ['filter.My.driver.process', 'git diff'],
  ['diff.driver.textconv', 'git diff'],
  ['diff.driver.command', 'git diff'],
  ['diff.external', 'git diff'],
])('%s runs nothing, also from an included file', async (key, provocation) => {
  const stage = openRepository();
  stage.outside(`git config include.path more; git config -f .git/more ${key} ${stage.trap}`);
  stage.outside('git config filter.My.driver.required true; git config filter.My.driver.smudge cat');
  if (!key.startsWith('filter')) stage.outside('git config filter.My.driver.clean cat');
  await expectNothingRuns(stage, provocation);
  expect((await stage.readGit(['status', '--short'])).stdout).toBe(' M changed\n');
  expect((await stage.readGit(['diff'])).stdout).toContain('-a\n+b\n');
});

test('a hook runs nothing', async () => {
  const stage = openRepository();
  stage.outside(`cp ${stage.trap} .git/hooks/post-index-change`);
  await expectNothingRuns(stage, 'git status');
});

test("a submodule's config runs nothing", async () => {
  const stage = openRepository();
  stage.outside(`git init -q sub && cp .gitattributes changed sub && git -C sub add . && git -C sub commit -qm sub
    git add sub 2>/dev/null && git commit -qm second && echo c > sub/changed && git -C sub config filter.My.driver.clean ${stage.trap}`);
  await expectNothingRuns(stage, 'git status');
});

test('a signature is not checked', async () => {
  const stage = openRepository();
  const commit = stage.outside('git cat-file commit HEAD');
  stage.write(
    '../signed',
    commit.replace('\n\n', '\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n'),
  );
  stage.outside(`git update-ref HEAD $(git hash-object -t commit -w ../signed)
    git config log.showSignature true; git config gpg.openpgp.program ${stage.trap}`);
  await expectNothingRuns(stage, 'git log');
});

test('a missing object is not fetched', async () => {
  const stage = openRepository();
  stage.outside(`rm -f .git/objects/$(git rev-parse HEAD:changed | sed 's,..,&/,')
    git config remote.origin.url ${stage.root}; git config remote.origin.promisor true; git config remote.origin.uploadpack ${stage.trap}`);
  await expectNothingRuns(stage, 'git show');
});

test('a driver that cannot be switched off stops git from running', async () => {
  const { outside, readGit, trap } = openRepository();
  outside(`git config filter.a=b.clean ${trap}`);
  expect(await readGit(['status'])).toMatchObject({
    exitCode: 128,
    stderr: expect.stringContaining('filter.a=b.clean'),
  });
});
