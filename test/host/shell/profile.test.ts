import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../../src/host/processes/programs.ts';
import { openShell, PATIENCE, sleeper } from '../../support/shell.ts';

const programOf = (name) => findProgram(name, { env: process.env, root: '/' });

function withFiles(shell, files, options = {}) {
  const stage = openShell({ ...options, env: { SHELL: programOf(shell), ...options.env } });
  for (const [name, text] of Object.entries(files)) stage.write(path.join(stage.home, name), text, 0o755);
  return { ...stage, say: async (line) => (await stage.confined(line)).output };
}

describe.each(['bash', 'zsh'].filter(programOf))('the start-up files of %s', (shell) => {
  const rc = `.${shell}rc`;

  test("give the first command aliases, functions and folders, after claw's own PATH", async () => {
    const { say, env, home } = withFiles(shell, {
      'tools/mine': '#!/bin/sh\necho mine',
      [rc]: `case $- in *i*) ;; *) return;; esac
        export PATH=~/tools:$PATH TOOL_HOME=/opt/tool; greeting=héllo
        alias say-it="echo 'it'\\''s'" again=say-it
        _tool_use() { export USED=$1; }
        tool() { local verb=$1; shift; _tool_"$verb" "$@"; echo "$greeting"; printenv TOOL_HOME; }`,
    });
    expect(await say('again ok; mine; tool use 20; echo "$PATH"')).toBe(
      `it's ok\nmine\nhéllo\n/opt/tool\n${env.PATH}:${home}/tools\n`,
    );
    expect(await say('echo $USED; echo "tool use 22" >use.sh')).toBe('20\n');
    expect(await say('. ./use.sh >/dev/null; echo $USED')).toBe('22\n');
  });

  test("export what claw's environment lacks, until a command unsets it", async () => {
    const files = { [rc]: 'export ADDED="a b" GIVEN=file EDITOR=vim SSH_AUTH_SOCK=/gone; hidden=1' };
    const { say } = withFiles(shell, files, { env: { GIVEN: 'claw' } });
    expect(await say('printenv ADDED GIVEN EDITOR SSH_AUTH_SOCK; echo $hidden; unset ADDED')).toBe(
      'a b\nclaw\ntrue\n\n',
    );
    expect(await say('echo ${ADDED-gone}')).toBe('gone\n');
  });

  test('replace no standard command', async () => {
    const { say, exists, write } = withFiles(shell, {
      [rc]: `cd() { echo wrong; }; cp() { echo wrong; }; alias rm='rm -i' cat=bat echo=false ls='ls --color=always'`,
    });
    write('a/one', '1\n');
    expect(await say('cd a; cp one two; rm one; cat two; ls; echo end')).toBe('1\ntwo\nend\n');
    expect(exists('a/one')).toBe(false);
  });

  test('may wrap a program of their own, as conda does', async () => {
    const { say } = withFiles(shell, {
      'bin/manager': '#!/bin/sh\necho "export ACTIVE=$1"',
      [rc]: 'PATH=~/bin:$PATH; manager() { eval "$(command manager "$@")"; }',
    });
    await say('manager work');
    expect(await say('echo $ACTIVE')).toBe('work\n');
  });

  test('may print, read, fail and hand over to another program, and leave nothing running', async () => {
    const sleep = sleeper();
    const { say, person } = withFiles(shell, {
      [rc]: `echo noise; read answer; read answer </dev/tty; (${sleep.command} &)
        exec sh; false; set -eu; alias hi='echo hi' printf=false`,
    });
    expect(await say('hi')).toBe('hi\n');
    expect(person.told).toEqual([]);
    await expect.poll(sleep.count, PATIENCE).toBe(0);
  });

  test('end at an exit, which may guard what follows', async () => {
    const { say, person, home } = withFiles(shell, {
      [rc]: `(cd ~/gone || exit; touch ~/in-subshell); alias hi='echo hi'; trap : EXIT
        tidy() { cd ~/gone || exit 1; touch ~/in-function; }; tidy >/dev/null; touch ~/after`,
    });
    expect(await say('hi; exit')).toBe('hi\n');
    expect(fs.readdirSync(home).filter((name) => /^(in-|after)/.test(name))).toEqual([]);
    expect(person.told).toEqual([]);
  });

  test("let a command define a function under an alias's name", async () => {
    const { say } = withFiles(shell, { [rc]: `alias e=expr l='ls -CF'` });
    expect(await say('l () { echo "got $1"; }; e() { echo mine; }\nl one; e')).toBe('got one\nmine\n');
    expect(await say('e; expr 1 + 1')).toBe('mine\n2\n');
  });

  test('bring no secrets', async () => {
    const key = 'sk-0123456789abcdefghij';
    const { say } = withFiles(shell, {
      [rc]: `export ANTHROPIC_API_KEY=${key} COPY=${key} SERVICE_TOKEN=a8Fk29dLq0Zx71Bn
        show() { echo "[$ANTHROPIC_API_KEY$COPY$SERVICE_TOKEN]"; }; alias leak='echo ${key}'`,
    });
    const output = await say('show; leak; env');
    expect(output).toMatch(/^\[\]\n.*leak: command not found/);
    expect(output).not.toMatch(/sk-0123|a8Fk29/);
  });

  test('give a command only the functions that it names', async () => {
    const many = Array.from({ length: 3000 }, (_, at) => `_complete${at}() { :; }`).join('\n');
    const { say } = withFiles(shell, { [rc]: many });
    expect(await say('_complete7; compgen -A function _c')).toBe('_complete7\n');
  });
});

test.skipIf(!programOf('fish'))("fish's configuration gives its PATH", async () => {
  const { say, env, home } = withFiles('fish', { '.config/fish/config.fish': 'echo noise; set -x PATH ~/tools $PATH' });
  expect(await say('echo "$PATH"')).toBe(`${env.PATH}:${home}/tools\n`);
});

test('a profile and the .bashrc that it reads run once for all commands, and the history stays', async () => {
  const history = 'ls\n'.repeat(2000);
  const { say, read, home } = withFiles('bash', {
    'dotfiles/profile': 'echo profile >>~/runs; . "$HOME/.bashrc"',
    '.bashrc': 'echo rc >>~/runs',
    '.bash_history': history,
  });
  fs.symlinkSync('dotfiles/profile', `${home}/.profile`);
  await Promise.all([say('true'), say('true')]);
  expect([read(`${home}/runs`), read(`${home}/.bash_history`)]).toEqual(['profile\nrc\n', history]);
});

test('start-up files that hang are stopped, and the person is told', async () => {
  const sleep = sleeper();
  const { say, person } = withFiles('bash', { '.bashrc': `while :; do ${sleep.command}; done` });
  expect(await say('echo fine')).toBe('fine\n');
  expect(person.told).toEqual([expect.stringMatching(/Timed out.*CLAW_READING_PROFILE/)]);
  await expect.poll(sleep.count, PATIENCE).toBe(0);
});

test('start-up files run nothing from the project', async () => {
  const stage = withFiles('bash', { '.bashrc': 'dircolors; source ./setup.sh; alias hi="echo hi"' });
  stage.env.PATH = `${stage.file('bin')}:${stage.env.PATH}`;
  for (const name of ['bin/dircolors', 'setup.sh']) stage.write(name, `#!/bin/sh\ntouch ${stage.file('ran')}`, 0o755);
  expect(await stage.say('hi')).toBe('hi\n');
  expect(stage.exists('ran')).toBe(false);
});

test('start-up files are not run where commands can write in the home folder', async () => {
  const { run, home } = withFiles('bash', { '.bashrc': 'touch ~/ran' }, { project: 'home' });
  await run('true');
  expect(fs.existsSync(`${home}/ran`)).toBe(false);
});
