import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { negativeResults } from '../../../src/lib/bash/negative-result.ts';
import { scratchDir } from '../../support/stage.ts';

/** Runs the line, which must exit with 1, and judges what it really printed. */
function judge(line: string) {
  const cwd = scratchDir();
  fs.mkdirSync(`${cwd}/sub`);
  for (const name of ['a', 'b', 'sub/a']) fs.writeFileSync(`${cwd}/${name}`, `text of ${name}\n`);
  const env = { PATH: '/usr/bin:/bin', HOME: cwd };
  const { status, stdout } = spawnSync('bash', ['-c', `exec 2>&1; eval "$1"`, 'bash', line], { cwd, env });
  expect(status).toBe(1);
  return negativeResults(line, stdout.toString());
}

test.each([
  'grep TODO a',
  'LC_ALL=C /usr/bin/grep -c TODO a',
  'egrep "x y|z" a 2>/dev/null',
  'cd sub && grep -rn TODO .',
  'cat a | sort | grep TODO',
  'false; grep TODO a',
  'grep -q TODO a && echo found',
  'grep text a && grep TODO b',
  '(cd sub; grep TODO a)',
  'for f in a b; do grep TODO $f; done',
  'git -C sub grep --no-index TODO',
  'timeout 5 grep TODO a',
  'set -e; cd sub; grep TODO a',
])('no match: %s', (line) => expect(judge(line)).toEqual(['no match']));

test.each(['diff -u a b', 'cmp a b', 'cd sub && diff a ../b', 'git diff --no-index --quiet a b'])(
  'they differ: %s',
  (line) => expect(judge(line)).toEqual(['they differ']),
);

test.each([
  'false',
  'false && grep text a',
  'false || grep TODO a',
  'cd gone && grep text a',
  'cd gone 2>/dev/null && grep text a',
  'cd gone; grep TODO a',
  'cd gone 2>/dev/null || exit 1; grep text a',
  'cat gone | grep text',
  'grep text < gone',
  'grep text 2>/dev/null < gone',
  'grep text a > gone/out',
  'grep text a && false',
  'grep text a && cat gone',
  'grep TODO a; false',
  'grep TODO a | false',
  'grep TODO a || exit 1',
  '! grep text a',
  'set -e; false; grep text a',
  'set -o pipefail; false | grep -c ""',
  'grep() { false; }; grep text a',
  'x=$(false) && grep text a',
  'echo grep; false # grep',
])('a failure stays one: %s', (line) => expect(judge(line)).toEqual([]));
