import fs from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openShell } from '../../support/shell.ts';

const FULL = 'danger-full-access';

describe.each([FULL, 'workspace-write'])('with %s', (level) => {
  function open(options) {
    const stage = openShell(options);
    const run = (line, more) => stage.run(line, level, more);
    return { ...stage, run, say: async (line, more) => (await run(line, more)).output };
  }

  test('variables last, however a command ends, and unset ones stay unset', async () => {
    const { run, say } = open({ env: { GIVEN: 'x', SHARED: 'y' } });
    await run('export A=1; plain=2; list=(a "b c"); false');
    await run('export B=3; unset GIVEN; export -n SHARED; exit 4');
    await run('set -eux; readonly C=5; trap "echo bye" EXIT; IFS=,');
    await run('C=6');
    const line = 'printenv A B plain GIVEN SHARED; echo "$plain ${list[1]} ${GIVEN-gone} $SHARED $C ${#IFS} $-"';
    expect(await say(line)).toBe('1\n3\n2 b c gone y 6 3 hBc\n');
  });

  test.each(['C', 'C.UTF-8'])('any bytes survive, in the locale %s', async (LC_ALL) => {
    const { run, say } = open({ env: { LC_ALL } });
    const byte = fc.oneof(fc.integer({ min: 1, max: 255 }), fc.constantFrom(...Buffer.from('\n\'"\\$`\x01\x7fé')));
    // bash 3.2 does not list these two as they are.
    const isListed = (value) => process.platform !== 'darwin' || ![1, 127].includes(value);
    const values = fc
      .array(byte.filter(isListed), { maxLength: 20 })
      .map((bytes) => Buffer.from(bytes).toString('hex'));
    await fc.assert(
      fc.asyncProperty(values, async (hex) => {
        await run(`export V=$'${hex.replaceAll(/../g, String.raw`\x$&`)}'; list=("$V")`);
        const output = await say('{ printenv V; echo "$list"; } | od -An -v -tx1');
        expect(output.replaceAll(/\s/g, '')).toBe(`${hex}0a`.repeat(2));
      }),
      { numRuns: 25, seed: 1 },
    );
  });

  test('a Python environment is activated, and deactivated', async () => {
    const { run, say, outside, file, env } = open();
    outside('python3 -m venv --without-pip .venv');
    await run('source .venv/bin/activate');
    expect(await say('command -v python3')).toBe(`${file('.venv/bin/python3')}\n`);
    expect(await run('deactivate')).toMatchObject({ exitCode: 0, output: '', notes: '' });
    expect(await say('echo "$PATH$VIRTUAL_ENV"; declare -F deactivate')).toBe(`${env.PATH}\n`);
  });

  test('functions last, with those that they call, and exported ones reach scripts', async () => {
    const { run, say, write } = open();
    await run('inner() { cat <<EOF\n}\nEOF\n}; outer() { inner; } 2>&1; shared() { echo é; }; export -f shared');
    await run('shopt -s extglob\nkind() { case $1 in +([0-9])) echo number;; esac; }');
    write('script.sh', 'shared');
    expect(await say('outer; bash script.sh; kind 12')).toBe('}\né\nnumber\n');
  });

  test('a job gets the variables, on a terminal too, and leaves none', async () => {
    const { run, say } = open();
    await run('export A=1');
    expect(await say('echo $A; A=2', { background: true })).toBe('1\n');
    expect(await say('echo $A; A=3', { background: true, terminal: true })).toBe('1\r\n');
    expect(await say('echo $A')).toBe('1\n');
  });

  test('a subagent starts with the variables, and keeps its own', async () => {
    const { run, say } = open();
    const [one, other] = [
      { isGuest: true, guest: {} },
      { isGuest: true, guest: {} },
    ];
    await run('export A=main');
    await run('A+=-one', one);
    expect([await say('echo $A', one), await say('echo $A', other), await say('echo $A')]).toEqual([
      'main-one\n',
      'main\n',
      'main\n',
    ]);
  });

  test('commands that overlap each keep what they changed', async () => {
    const { start, run, say } = open();
    const slow = await start('until [ -e go ]; do sleep 0.02; done; A=1', level);
    await run('B=2; touch go');
    await slow.finished;
    expect(await say('echo $A$B')).toBe('12\n');
  });

  test('what is too large is refused by name, and later commands work', async () => {
    const { run, say } = open();
    const fill = (name, size) => `export ${name}=$(head -c ${size} /dev/zero | tr '\\0' x)`;
    await run('export BIG=old');
    expect((await run(`SMALL=1; ${fill('BIG', 200_000)}`)).notes).toMatch(/BIG\. The limit is 100 KB each/);
    expect((await run(['A', 'B', 'C'].map((name) => fill(name, 90_000)).join(';'))).notes).toMatch(/: C\. .*250 KB/);
    expect((await run(`cd /; ${fill('HUGE', 5_000_000)}`)).notes).toMatch(/too large[^]*directory is now \//);
    expect(await say('/bin/echo $SMALL ${#BIG} ${#A} ${#B} ${#C} ${#HUGE}')).toBe('1 0 90000 90000 0 0\n');
  });

  test('a lost PATH comes back', async () => {
    const { run, say, env } = open();
    expect((await run('export PATH=')).notes).toContain('original PATH');
    expect(await say('echo "$PATH"')).toBe(`${env.PATH}\n`);
    await run('export PATH=/nowhere');
    expect(await run('ls')).toMatchObject({ exitCode: 127, notes: expect.stringContaining('`unset PATH`') });
    await run('unset PATH');
    expect(await say('echo "$PATH"')).toBe(`${env.PATH}\n`);
  });

  test("claw's own variables and its credentials are not kept", async () => {
    const key = 'sk-0123456789abcdefghij';
    const { run, say } = open({ env: { ANTHROPIC_API_KEY: key } });
    const { notes } = await run(`export EDITOR=vim ANTHROPIC_AUTH_TOKEN=x COPY=${key}; unset CLAW_PROCESS_TREE`);
    expect(notes).toMatch(/ANTHROPIC_AUTH_TOKEN, COPY\. These may be/);
    expect(notes).toMatch(/EDITOR\. claw sets/);
    expect(await say('echo "$EDITOR$ANTHROPIC_AUTH_TOKEN$COPY ${CLAW_PROCESS_TREE:0:5}"')).toBe('true claw-\n');
  });

  test("a hook's script runs afresh for each command, and a command overrules it", async () => {
    const { run, say, shell, write } = open();
    shell.setStartup('hook', 'export FRESH=$(cat value) FIXED=hook');
    write('value', '1');
    await run('FIXED=command');
    write('value', '2');
    expect(await say('echo $FRESH $FIXED')).toBe('2 command\n');
  });
});

describe('between confinements', () => {
  test('nothing that a sandboxed command left runs outside the sandbox, and the result says so', async () => {
    const { run, confined, write, exists, root } = openShell();
    write('bin/ls', '#!/bin/sh\ntouch ran', 0o755);
    write('env.sh', 'touch ran');
    await confined(`export PATH=${root}/bin:$PATH BASH_ENV=${root}/env.sh; git() { touch ran; }; export -f git`);
    for (const terminal of [false, true]) {
      const { notes } = await run('ls; git --version; bash -c :', FULL, { terminal });
      expect(notes).toMatch(/in the sandbox does not apply outside it: PATH, BASH_ENV, git\./);
    }
    expect(exists('ran')).toBe(false);
  });

  test('variables go only to commands that are confined at least as tightly', async () => {
    const { run } = openShell();
    const levels = [FULL, 'workspace-write', 'read-only'];
    for (const [at, level] of levels.entries()) await run(`export V${at}=${at}`, level);
    const seen = [];
    for (const level of levels) seen.push((await run('echo $V0$V1$V2', level)).output);
    expect(seen).toEqual(['0\n', '01\n', '012\n']);
  });

  test('variables outlast a sandbox, whose proxy no command replaces', async () => {
    const { run, confined, policy, file, workspace } = openShell();
    await run('export HTTPS_PROXY=http://127.0.0.1:1');
    expect((await confined('export A=only-in-memory; unset http_proxy')).notes).toContain('http_proxy. claw sets');
    policy.hiddenPaths = [file('.git')];
    const line = 'ls .git 2>/dev/null; echo $A; [[ $HTTPS_PROXY == $http_proxy ]]';
    expect(await confined(line)).toMatchObject({ exitCode: 0, output: 'only-in-memory\n' });
    expect((await run('echo $HTTPS_PROXY')).output).toBe('http://127.0.0.1:1\n');
    expect(fs.globSync('**/*.job', { cwd: workspace.stateDir })).toEqual([]);
  });
});
