import { expect, test } from 'vitest';
import { bash } from '../support/jobs.ts';
import { openSession, runTurn } from '../support/session.ts';
import { openStage } from '../support/stage.ts';

const READER = 'printf "> "; while read -r line; do echo "$line" >> typed; printf "> "; done';
const type = (command: string) => bash(command, { job: 1 });

/** A session with a job that records what is typed into it. `answers.next` is the person's next decision. */
async function openWithJob(settings = {}, start = {}) {
  const stage = await openStage();
  const asked: string[] = [];
  const answers = { next: 'once' };
  const approve = async ({ reason }) => (asked.push(reason), { decision: answers.next });
  const session = await openSession(stage, { settings, approve });
  async function play(...steps) {
    stage.model.play(...steps);
    await runTurn(session, 'Go.');
    return stage.results().at(-1);
  }
  await play(bash(READER, { terminal: true, ...start }));
  asked.length = 0;
  return { stage, session, asked, answers, play };
}

test('in read-only mode a job can be read and stopped, but not typed into', async () => {
  const { stage, session, play } = await openWithJob();
  session.host.permissions.setMode('read-only');
  expect((await play(type('ls\n'))).text).toContain('Refused in read-only mode');
  expect(await play(bash('', { job: 1, timeout: 1 }))).toEqual({ isError: false, text: '[Running.]' });
  expect((await play(bash('', { job: 1, stop: true }))).text).toContain('[Stopped.]');
  expect(stage.exists('typed')).toBe(false);
});

test('in prompt mode typing asks once, and reading does not', async () => {
  const { stage, asked, play } = await openWithJob({ permissionMode: 'prompt' });
  await play(type('o'), type('ne\n'), bash('', { job: 1, timeout: 1 }));
  expect(asked).toHaveLength(2);
  expect(stage.results()[1].text).toContain('Enter was not typed');
  expect(stage.read('typed')).toBe('one\n');
});

test('a job that was let out of the sandbox asks before each input', async () => {
  const { stage, asked, answers, play } = await openWithJob({}, { dangerouslyDisableSandbox: true });
  await play(type('one\n'));
  answers.next = 'deny';
  expect((await play(type('two\n'))).text).toContain('Permission denied');
  expect(asked).toEqual(['bash asks to run outside the sandbox.', 'bash asks to run outside the sandbox.']);
  expect(stage.read('typed')).toBe('one\n');
});

test.each([
  [['git push\n']],
  [['ls\rgit push\r']],
  [['git pu', 'sh\n']],
  [['git p\x04ush\n']],
  [['git \\\n', 'push\n']],
  [['git pux\x7fsh\n']],
])('a deny rule covers what is typed: %j', async (pieces) => {
  const { stage, answers, play } = await openWithJob({ permissions: { deny: ['Bash(git push *)'] } });
  answers.next = 'deny';
  expect((await play(...pieces.map(type))).text).toMatch(/Permission denied|refused/);
  await play(type('\x03'));
  expect(stage.exists('typed') ? stage.read('typed') : '').not.toContain('push');
});

test('typing needs a terminal and a job that runs', async () => {
  const { stage, play } = await openWithJob();
  await play(type('\x04'), type('late\n'), bash('sleep 100', { run_in_background: true }), bash('y\n', { job: 2 }));
  const [, ended, late, , plain] = stage.results().map(({ text }) => text);
  expect(ended).toContain('[Exit code 0.]');
  expect(late).toContain('Nothing was typed');
  expect(plain).toContain('has no terminal');
});
