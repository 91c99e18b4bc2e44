import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createSession } from '../../src/host/index.ts';
import { openStage } from '../support/stage.ts';

const bash = (command) => [{ tool: 'bash', input: { command } }];
const write = (path, content) => [{ tool: 'write_file', input: { path, content } }];
const FULL_ACCESS = ['--permission-mode', 'danger-full-access'];

test.each([true, false])(
  'claw undo takes back what tools and commands did, and can be reversed (git: %s)',
  async (git) => {
    const stage = await openStage({ git });
    stage.write('a.txt', 'one\n');
    stage.write('b.txt', 'two\n');
    stage.model.play(write('new/c.txt', 'three\n'), bash('echo changed > a.txt; rm b.txt'));
    await stage.claw(['-p', 'Change things', ...(git ? [] : FULL_ACCESS), '--allowedTools', 'Bash']);

    const unconfirmed = await stage.claw(['undo']);
    expect([unconfirmed.exitCode, stage.read('a.txt')]).toEqual([1, 'changed\n']);
    expect(unconfirmed.stderr).toMatch(/-changed\n\+one[^]*--yes/);

    const undone = await stage.claw(['undo', '--yes']);
    expect(undone.stdout).toMatch(/-changed\n\+one[^]*Took back the prompt "Change things" \(3 files\)/);
    expect([stage.read('a.txt'), stage.read('b.txt'), stage.exists('new')]).toEqual(['one\n', 'two\n', false]);
    await stage.claw(['undo', '--yes']);
    expect([stage.read('a.txt'), stage.exists('b.txt'), stage.read('new/c.txt')]).toEqual([
      'changed\n',
      false,
      'three\n',
    ]);
  },
);

test('claw undo stops at a conflict, unless told to skip it', async () => {
  const stage = await openStage();
  stage.model.play(write('a', 'x'), write('b', 'x'));
  await stage.claw(['-p', 'Write']);
  stage.write('a', 'mine');
  const stopped = await stage.claw(['undo', '--yes']);
  expect([stopped.exitCode, stage.exists('b')]).toEqual([1, true]);
  expect(stopped.stderr).toMatch(/conflict[^]*- a\n/);
  await stage.claw(['undo', '--yes', '--skip-conflicts']);
  expect([stage.read('a'), stage.exists('b')]).toEqual(['mine', false]);
});

test('a prompt that was killed during a command can be undone', async () => {
  const stage = await openStage();
  stage.write('precious', 'only copy');
  stage.model.play(write('made', 'x'), bash('rm precious; sleep 30'));
  const run = stage.claw(['-p', 'Tidy up', ...FULL_ACCESS]);
  await vi.waitUntil(() => !stage.exists('precious'), 30_000);
  run.kill('SIGKILL');
  await run;
  await stage.claw(['undo', '--yes']);
  expect([stage.read('precious'), stage.exists('made')]).toEqual(['only copy', false]);
});

test('/rewind returns files, the conversation or both, and /undo reverses it', async () => {
  const stage = await openStage();
  const answers = [];
  const ask = async () => [answers.shift()];
  const session = await createSession({ cwd: stage.cwd, env: stage.env, interactive: true, ask });
  onTestFinished(() => session.close());
  const say = (text, ...replies) => (answers.push(...replies), Array.fromAsync(session.prompt(text)));
  const state = () => [stage.read('a'), session.host.conversation.prompts().length];
  for (const text of ['first', 'second', 'third']) {
    stage.model.play(write('a', text), 'Done.');
    await say(text);
  }

  await say('/rewind', '2', 'both', 'no');
  expect(state()).toEqual(['third', 3]);
  expect(await say('/rewind', '2', 'both', 'yes')).toContainEqual({ type: 'draft', text: 'second' });
  expect(state()).toEqual(['first', 1]);
  await say('/undo', 'yes');
  expect(state()).toEqual(['third', 3]);
  await say('/rewind 3 files', 'yes');
  expect(state()).toEqual(['second', 3]);
  await say('next');
  expect(JSON.stringify(stage.model.requests.at(-1).body.messages.at(-1))).toContain('The user took back');
  await say('/rewind 1 conversation --yes');
  expect(state()).toEqual(['second', 0]);
});

test('a name that is too long for a file is no fault of the checkpoint', async () => {
  const stage = await openStage();
  stage.model.play([{ tool: 'write_file', input: { path: 'x'.repeat(300), content: '' } }]);
  const { stderr } = await stage.claw(['-p', 'Go.']);
  expect([stage.results()[0].isError, stderr]).toEqual([true, '']);
});

test.runIf(process.platform === 'linux')('a change under a name that is not UTF-8 is reported', async () => {
  const stage = await openStage();
  for (const name of ['café', 'déjà']) fs.writeFileSync(Buffer.from(stage.file(name), 'latin1'), '');
  stage.write('real\uFFFD', 'kept');
  stage.model.play([{ tool: 'bash', input: { command: 'rm caf* real*' } }]);
  await stage.claw(['-p', 'Go.']);
  const { stdout } = await stage.claw(['undo', '--yes']);
  expect(stdout.match(/^- .*/gm)).toEqual(['- caf\uFFFD (its name is not UTF-8)']);
  expect(stage.read('real\uFFFD')).toBe('kept');
});
