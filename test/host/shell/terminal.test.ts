import { describe, expect, test } from 'vitest';
import { openShell, PATIENCE, sleeper } from '../../support/shell.ts';

const TERMINAL = { terminal: true, background: true };

describe.each(['danger-full-access', 'workspace-write', 'read-only'])('a command with %s', (level) => {
  test('gets a controlling terminal in the kept directory, and keeps its exit code', async () => {
    const { run, outside, file } = openShell({ env: { SHELL: '/no/such shell' } });
    outside('mkdir "a b"');
    await run('cd "a b"', level);
    const line = '[[ -t 0 && -t 1 && -t 2 ]] && stty size </dev/tty; echo "$PWD $SHELL"; exit 7';
    expect(await run(line, level, TERMINAL)).toMatchObject({
      exitCode: 7,
      output: `40 120\r\n${file('a b')} /no/such shell\r\n`,
    });
  });

  test('takes typed text, also before it has started, and Ctrl-D', async () => {
    const command = await openShell().start('tr a-z A-Z; echo end', level, TERMINAL);
    command.write('héllo\n');
    await expect.poll(command.output, PATIENCE).toContain('HéLLO');
    command.write('\x04');
    expect(await command.finished).toEqual({ exitCode: 0 });
    expect(command.output()).toMatch(/end\r\n$/);
    expect(() => command.write('late')).not.toThrow();
  });

  test('is interrupted by Ctrl-C', async () => {
    const sleep = sleeper();
    const command = await openShell().start(`${sleep.command}; echo after`, level, TERMINAL);
    await expect.poll(sleep.count, PATIENCE).toBe(1);
    command.write('\x03');
    expect(await command.finished).toEqual({ exitCode: 130 });
    expect(command.output()).not.toContain('after');
  });

  test('on a terminal is stopped with all that it started', async () => {
    const sleep = sleeper();
    const line = `trap '' HUP TERM; (setsid ${sleep.command} &); ${sleep.command}`;
    const command = await openShell().start(line, level, TERMINAL);
    await expect.poll(sleep.count, PATIENCE).toBe(2);
    await command.stop();
    await expect.poll(sleep.count, PATIENCE).toBe(0);
  });

  test('cannot be typed into without a terminal', async () => {
    const command = await openShell().start('true', level);
    expect(() => command.write('y\n')).toThrow('no terminal');
  });

  test('that was moved to the background leaves nothing to later commands', async () => {
    const { start, run, write, root } = openShell();
    const command = await start('until [ -e go ]; do sleep 0.02; done; cd /; export LEFT=1', level);
    command.moveToBackground();
    expect((await run('echo beside', level)).output).toBe('beside\n');
    write('go', '');
    await command.finished;
    expect((await run('echo "$PWD$LEFT"', level)).output).toBe(`${root}\n`);
  });
});
