import { expect, test } from 'vitest';
import { withoutCredentials } from '../../../src/host/processes/environment.ts';
import { openShell, PATIENCE, sleeper } from '../../support/shell.ts';

test('runs a program with input, and gives its streams and exit code', async () => {
  const { processes } = openShell();
  const result = await processes.exec('sh', ['-c', 'cat; echo "$EXTRA" >&2; exit 4'], {
    input: 'é😀',
    env: { EXTRA: 'x' },
  });
  expect(result).toEqual({ stdout: 'é😀', stderr: 'x\n', exitCode: 4, timedOut: false, truncated: false });
});

test('says why a program cannot start', async () => {
  const { processes } = openShell();
  expect((await processes.exec('no-such-program', [])).failure).toContain('no such program');
  expect((await processes.exec('true', [], { cwd: 'missing' })).failure).toContain('missing does not exist');
  expect((await processes.exec('true', ['\0'])).exitCode).toBeNull();
});

test('stops at the limits of size and time', async () => {
  const { processes } = openShell();
  expect(await processes.exec('yes', [], { maxBytes: 4 })).toMatchObject({ stdout: 'y\ny\n', truncated: true });
  expect(await processes.exec('sleep', ['100'], { timeoutMs: 20 })).toMatchObject({ exitCode: null, timedOut: true });
});

test('a cancel stops the whole tree', async () => {
  const { processes } = openShell();
  const { command, count } = sleeper();
  const controller = new AbortController();
  const result = processes.exec('sh', ['-c', `(setsid ${command} &); ${command}`], { signal: controller.signal });
  await expect.poll(count, PATIENCE).toBe(2);
  controller.abort();
  expect((await result).failure).toBe('Cancelled.');
  expect(count()).toBe(0);
});

test('a background child does not hold the result, and ends with the session', async () => {
  const { processes } = openShell();
  const { command, count } = sleeper();
  expect((await processes.exec('sh', ['-c', `${command} & echo ok`])).stdout).toBe('ok\n');
  await expect.poll(count, PATIENCE).toBe(1);
  await processes.close();
  await expect.poll(count, PATIENCE).toBe(0);
});

test("a cloud's credentials are withheld only while claw itself uses them", () => {
  const env = { ANTHROPIC_AUTH_TOKEN: 'a', AWS_SECRET_ACCESS_KEY: 'b', AWS_REGION: 'c' };
  expect(Object.keys(withoutCredentials(env))).toEqual(['AWS_SECRET_ACCESS_KEY', 'AWS_REGION']);
  expect(withoutCredentials({ ...env, CLAUDE_CODE_USE_BEDROCK: '1' })).not.toHaveProperty('AWS_SECRET_ACCESS_KEY');
});
