import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { lastSent, openChat, startChat } from '../support/chat.ts';
import { openEditor } from '../support/editor.ts';
import { bash, gated, job, notesSent } from '../support/jobs.ts';
import { openSession, runTurn } from '../support/session.ts';
import { PATIENCE } from '../support/shell.ts';
import { openStage } from '../support/stage.ts';
import { startTask } from '../support/tasks.ts';
import { KEYS } from '../support/virtual-terminal.ts';

const JOB = job(gated('echo BROKE$((6 * 7)); exit 3'));
const STALL = { blocks: [{ text: 'Halfway there' }], fault: 'stall' as const };

describe('in the library', () => {
  /** A session whose first turn has started a job. `endJob` resolves once claw has noticed. */
  async function openWithJob(options = {}, prompt = 'Go.') {
    const stage = await openStage();
    const session = await openSession(stage, { wakes: true, ...options });
    const between: string[] = [];
    session.subscribe(({ type }) => between.push(type));
    stage.model.play(JOB, 'Started.');
    await runTurn(session, prompt);
    async function endJob() {
      stage.write('go', '');
      await expect.poll(() => between, PATIENCE).toContain('notice');
    }
    return { stage, session, between, endJob };
  }

  test('a wake is one turn, which is there only while it is due', async () => {
    const { stage, session, between, endJob } = await openWithJob();
    expect(await Array.fromAsync(session.wake())).toEqual([]);
    await endJob();
    expect(between).toContain('wake_due');
    stage.model.play('It broke.');
    const events = await Array.fromAsync(session.wake());
    expect(events[0]).toEqual({ type: 'wake' });
    expect(events.filter(({ type }) => type === 'turn_end')).toMatchObject([
      { reason: 'done', text: 'It broke.', requests: 1 },
    ]);
    expect(lastSent(stage)).toContain('> BROKE42');
    expect(await Array.fromAsync(session.wake())).toEqual([]);
  });

  test('after an interrupt the news waits for the next prompt', async () => {
    const { stage, session, between, endJob } = await openWithJob();
    const interrupt = new AbortController();
    stage.model.play(STALL);
    await runTurn(session, 'More.', interrupt.signal, ({ type }) => type === 'text_delta' && interrupt.abort());
    await endJob();
    expect(between).not.toContain('wake_due');
    await runTurn(session, 'And now?');
    expect(lastSent(stage)).toContain('> BROKE42');
  });

  test('after an undo the news waits too, so that the model does not redo the work', async () => {
    const { stage, session, between, endJob } = await openWithJob();
    stage.model.play([{ tool: 'write_file', input: { path: 'fix', content: 'x' } }]);
    await runTurn(session, 'More.');
    await runTurn(session, '/undo --yes');
    expect(stage.exists('fix')).toBe(false);
    await endJob();
    expect(between).not.toContain('wake_due');
    await runTurn(session, 'And now?');
    expect(lastSent(stage)).toContain('> BROKE42');
  });

  test('a cleared conversation hears nothing', async () => {
    const { stage, session } = await openWithJob();
    await runTurn(session, '/clear');
    stage.model.play(bash('touch go; sleep 1'));
    await runTurn(session, 'Anew.');
    expect(session.isWakeDue()).toBe(false);
    expect(notesSent(stage).join()).not.toContain('Job 1');
  });

  test('a wake counts against the requests of its prompt', async () => {
    const { stage, session, endJob } = await openWithJob({ maxTurns: 3 });
    await endJob();
    stage.model.play(bash('true'));
    expect((await Array.fromAsync(session.wake())).at(-1)).toMatchObject({ reason: 'max_turns', requests: 1 });
  });

  test('no wake is due once the limit is used up', async () => {
    const { session, endJob } = await openWithJob({ maxTurns: 2 });
    await endJob();
    expect(session.isWakeDue()).toBe(false);
  });

  test('the wake of a read-only prompt is read-only', async () => {
    const { stage, session, endJob } = await openWithJob({}, '/bughunter');
    await endJob();
    stage.model.play([{ tool: 'write_file', input: { path: 'fix', content: 'x' } }]);
    await Array.fromAsync(session.wake());
    expect(stage.results().at(-1).text).toContain('read-only');
    expect(stage.exists('fix')).toBe(false);
  });

  test("what a wake changes counts as its prompt's work", async () => {
    const { stage, session, endJob } = await openWithJob();
    await endJob();
    stage.model.play([{ tool: 'write_file', input: { path: 'fix', content: 'x' } }]);
    await Array.fromAsync(session.wake());
    const [prompt] = session.host.conversation.prompts();
    expect((await session.host.checkpoints.countChangedFiles()).get(prompt.id)).toBe(1);
  });
});

test('the terminal wakes, keeps what was being typed, and Esc interrupts the wake', async () => {
  const stage = await openStage();
  stage.model.play(JOB, 'Started.', STALL);
  const chat = await openChat(stage);
  chat.send('Go.');
  await chat.settles('Started.');
  chat.type('half a thought');
  stage.write('go', '');
  await chat.sees('Halfway there');
  expect(chat.text()).toMatch(/Job 1 [^]*Exit code 3/);
  expect(lastSent(stage)).toContain('> BROKE42');
  chat.type(KEYS.escape);
  await chat.sees('Interrupted');
  expect(chat.screen()).toContain('half a thought');
});

test('line mode wakes, and then prompts again', async () => {
  const stage = await openStage();
  stage.model.play(JOB, 'Started.', 'It broke.');
  const chat = startChat(stage, { env: { TERM: 'dumb' }, args: ['Go.'] });
  await chat.until(() => /Started\.[^]*\n>/.test(chat.text()));
  stage.write('go', '');
  await chat.until(() => /It broke\.[^]*\n>/.test(chat.text()));
  expect(lastSent(stage)).toContain('> BROKE42');
});

test('a background task stays for its job, and wakes with nobody watching', async () => {
  const stage = await openStage();
  stage.model.play(JOB, 'Started.', 'It broke.');
  const task = await startTask(stage, 'Go.');
  await expect.poll(async () => (await stage.claw(['logs'])).stdout, PATIENCE).toContain('still runs');
  expect((await task.listed()).state).toBe('running');
  stage.write('go', '');
  await task.becomes('done');
  expect((await stage.claw(['logs'])).stdout).toMatch(/has ended\. Exit code 3\.\nIt broke\.\n\[done\]$/);
});

test('an attached terminal follows a wake, and one that attaches during it sees each step once', async () => {
  const stage = await openStage();
  stage.model.play(JOB, 'Started.', [{ text: 'Looking into it.' }, ...bash('true')], STALL, 'Next answer.');
  await startTask(stage, 'Go.');
  const first = await openChat(stage, { args: ['attach'] });
  await first.settles('Started.');
  stage.write('go', '');
  await first.sees('Halfway there');
  const second = await openChat(stage, { args: ['attach'] });
  await second.sees('Halfway there');
  expect(second.count('Looking into it.')).toBe(1);
  second.type(KEYS.escape);
  await second.settles('Interrupted');
  second.send('Next.');
  await second.settles('Next answer.');
});

test('an editor is told of the end at once, and the model with the next prompt', async () => {
  const stage = await openStage();
  stage.model.play(JOB, 'Started.');
  const editor = await openEditor(stage);
  const { sessionId } = await editor.start();
  await editor.prompt(sessionId, 'Go.');
  stage.write('go', '');
  await expect.poll(() => editor.said(), PATIENCE).toContain('has ended. Exit code 3.');
  await editor.prompt(sessionId, 'And now?');
  expect(stage.model.requests).toHaveLength(3);
  expect(lastSent(stage)).toContain('> BROKE42');
});

test('with stream-json input a wake gets a result of its own', async () => {
  const stage = await openStage();
  stage.model.play(JOB, 'Started.', 'It broke.');
  const input = new PassThrough();
  const claw = stage.claw(['-p', '--input-format', 'stream-json', '--output-format', 'json'], { input });
  input.write('{"type":"user","message":{"content":"Go."}}\n');
  const results: string[] = [];
  for await (const line of claw) {
    if (results.push(JSON.parse(line).result) === 1) stage.write('go', '');
    else input.end();
  }
  expect(results).toEqual(['Started.', 'It broke.']);
  expect((await claw).exitCode).toBe(0);
});

test('when stream-json input ends, a command that became a job is still waited for', async () => {
  const stage = await openStage();
  stage.model.play(bash('sleep 2; echo late'), 'Waiting.', 'It came.');
  const input = '{"type":"user","message":{"content":"Go."}}\n';
  const env = { BASH_DEFAULT_TIMEOUT_MS: '1000' };
  await stage.claw(['-p', '--input-format', 'stream-json'], { input, env });
  expect(notesSent(stage).join()).toContain('> late');
});
