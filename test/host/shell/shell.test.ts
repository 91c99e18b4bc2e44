import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { shellQuote } from '../../../src/lib/bash/quote.ts';
import { openShell, PATIENCE, sleeper } from '../../support/shell.ts';

describe.each(['danger-full-access', 'workspace-write'])('a command with %s', (level) => {
  test('gives both streams in order, and its exit code', async () => {
    const { run } = openShell();
    const result = await run('cat; echo a; echo b >&2; echo c > /dev/stdout\nnope; exit 3', level);
    expect(result).toMatchObject({ exitCode: 3, output: 'a\nb\nc\nbash: line 2: nope: command not found\n' });
  });

  test('keeps its working directory however it ends', async () => {
    const { run, file } = openShell();
    await run('mkdir -p "a b/c/d"; cd "a b"; false', level);
    await run('cd c; exit 1', level);
    expect((await run('trap "echo bye" EXIT; exec 3>&-; cd d', level)).output).toBe('bye\n');
    expect((await run('echo "$PWD"', level)).output).toBe(`${file('a b/c/d')}\n`);
    expect((await run('cd -', level)).output).toBe(`${file('a b/c')}\n`);
  });

  test('survives the loss of its working directory', async () => {
    const { run, outside, root } = openShell();
    await run('mkdir gone; cd gone', level);
    outside('rmdir gone');
    expect((await run('pwd', level)).output).toBe(`[${root}/gone is gone, so this ran in ${root}]\n${root}\n`);
  });

  test('ends with its shell, and what it left behind lives on without mixing in', async () => {
    const { run, exists } = openShell();
    await run('(until [ -e go ]; do sleep 0.02; done; echo late; touch done) & echo early', level);
    for (let index = 0; index < 6; index++) await run('sleep 30 &', level);
    expect((await run('touch go; until [ -e done ]; do sleep 0.02; done; echo own', level)).output).toBe('own\n');
    expect(exists('done')).toBe(true);
  });

  test('is stopped with all that it started, and nothing else', async () => {
    const { start, run } = openShell();
    const [own, other] = [sleeper(), sleeper()];
    await run(`${other.command} &`, level);
    const ways = [
      '(setsid SLEEP &)',
      '(env -i SLEEP &)',
      '(setsid env -i SLEEP &)',
      'setsid env -i SLEEP & trap "" TERM',
      'SLEEP',
    ];
    const command = await start(ways.join('; ').replaceAll('SLEEP', own.command), level);
    await expect.poll(own.count, PATIENCE).toBe(5);
    await command.stop();
    await expect.poll(own.count, PATIENCE).toBe(0);
    expect(other.count()).toBe(1);
  });

  test.each(['kill $$', 'kill -9 0', 'kill -INT $$', 'kill -9 $(ps -o ppid= -p $PPID); sleep 5'])(
    '`%s` costs only that command',
    async (line) => {
      const { run } = openShell();
      expect((await run(line, level)).exitCode).not.toBe(0);
      expect((await run('echo fine', level)).output).toBe('fine\n');
    },
  );

  test('passes any text through unchanged', async () => {
    const { run } = openShell();
    const text = fc.string({
      unit: fc.oneof(fc.constantFrom(...'\'"\\\n$`% '.split('')), fc.string({ unit: 'grapheme' })),
    });
    const echoes = async (value) => (await run(`printf %s ${shellQuote(value)}`, level)).output === value;
    await fc.assert(fc.asyncProperty(text, echoes), { seed: 1, numRuns: 40, examples: [['x'.repeat(300_000)]] });
  });
});

test('a sandbox is not taken for idle while a daemon with no environment runs in it', async () => {
  const { confined, run } = openShell();
  const { command, count } = sleeper();
  await confined(`(setsid env -i ${command} &)`);
  await expect.poll(count, PATIENCE).toBe(1);
  // An unconfined command ends the idle sandboxes.
  await run('true');
  expect(count()).toBe(1);
});
