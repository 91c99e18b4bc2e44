import { execa } from 'execa';
import { expect, test } from 'vitest';
import { lastSent } from '../support/chat.ts';
import { bash } from '../support/jobs.ts';
import { openStage } from '../support/stage.ts';

test('the diff of an undo is one that git applies, however near its changes are to each other', async () => {
  const stage = await openStage();
  const before = Array.from({ length: 80 }, (_, n) => `line ${n + 1}`).join('\n');
  stage.write('a.txt', before);
  stage.model.play(bash("sed -i -e '1d;3s/$/!/;6a new' -e '10d;16,17d;24s/$/!/;32d;50d;78d;80s/$/!/' a.txt"));
  await stage.claw(['-p', 'Edit it.']);
  expect(stage.read('a.txt')).toContain('line 6\nnew\n');
  const { stderr } = await stage.claw(['undo']);
  const input = stderr.slice(stderr.indexOf('--- a.txt'), stderr.indexOf('Nothing was changed'));
  await execa('git', ['apply', '-p0'], { cwd: stage.cwd, input });
  expect(stage.read('a.txt')).toBe(before);
});

test('the person and the model hear that an undo left an installed package, and nothing of caches', async () => {
  const stage = await openStage();
  stage.model.play(bash('mkdir .venv __pycache__; touch .venv/rates.py __pycache__/a.pyc; echo rates > needs.txt'));
  await stage.claw(['-p', 'Add a dependency.']);
  const { stdout } = await stage.claw(['-p', '--continue', '/undo --yes']);
  expect(stage.exists('needs.txt')).toBe(false);
  await stage.claw(['-p', '--continue', 'Go on.']);
  for (const report of [stdout, lastSent(stage).split('The user took back')[1]]) {
    expect(report).toContain('.venv (dependencies or build output)');
    expect(report).not.toContain('__pycache__');
  }
});
