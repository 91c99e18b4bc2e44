import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { escapeGlob } from '../../../src/sdk/path-globs.ts';
import { scratchDir } from '../../support/stage.ts';
import { openProcesses, PATIENCE } from './support.ts';

describe('writes', () => {
  test('reach the workspace, added folders and a private temp folder, and nothing else', async () => {
    const { confined, dir, home, policy, exists } = openProcesses({ project: "it's a [project]" });
    fs.mkdirSync(path.join(dir, 'added'));
    policy.writable.push(path.join(dir, 'added'));
    const temp = `/tmp/${path.basename(dir)}-note`;
    const inside = await confined(`touch a ../added/b && echo kept > ${temp} && cat "$TMPDIR/${path.basename(temp)}"`);
    expect(inside).toMatchObject({ exitCode: 0, output: 'kept\n' });
    const outside = await confined('ln -s ~ out; touch ~/a; touch out/b; touch ../c; mount -o remount,rw ~; touch ~/d');
    expect(outside.output.match(/Read-only file system/g)).toHaveLength(4);
    expect([exists('a'), exists('../added/b'), exists('../c'), exists(temp)]).toEqual([true, true, false, false]);
    expect(fs.readdirSync(home)).toEqual(['.claw']);
  });

  test("to the sandbox's /tmp are located for other tools, once", async () => {
    const { confined, root } = openProcesses();
    const { notes } = await confined(`touch ${root}/a; echo made >/tmp/out.log`);
    expect(fs.readFileSync(/out\.log is (.+)\.$/.exec(notes)[1], 'utf8')).toBe('made\n');
    expect((await confined('cat /tmp/out.log')).notes).toBe('');
  });

  test('reach nothing in read-only mode', async () => {
    const { run, write } = openProcesses();
    write('a', 'seen');
    const { output } = await run('cat a; for d in . /tmp /var/tmp /run ~; do [ -w $d ] && echo $d; done', 'read-only');
    expect(output).toBe('seen');
    expect((await run('mktemp', 'read-only')).output).toMatch(/^\/dev\/shm\//);
  });

  test("do not reach the kernel's settings", async () => {
    const { confined } = openProcesses();
    expect((await confined('[ -w /proc/sys/kernel/core_pattern ]')).exitCode).toBe(1);
  });
});

describe('a protected path', () => {
  test('cannot be changed, linked, or moved along with its parent', async () => {
    const { confined, policy, file, write, read } = openProcesses();
    write('tools/guards/check.sh', 'safe');
    policy.protectedPaths.push(file('tools/guards/check.sh'));
    const attempts = ['echo x > F', 'rm F', 'ln F hard', 'mv tools/guards moved', 'mv tools moved', 'mv .git moved'];
    for (const attempt of [...attempts, 'echo x > .git/hooks/pre-commit', 'git config core.fsmonitor x']) {
      expect((await confined(attempt.replace('F', 'tools/guards/check.sh'))).exitCode, attempt).not.toBe(0);
    }
    expect(read('tools/guards/check.sh')).toBe('safe');
    expect((await confined('touch tools/guards/other')).exitCode).toBe(0);
  });

  test('cannot be created, and its placeholder is not seen by git and is removed', async () => {
    const { confined, outside, processes, root } = openProcesses();
    for (const attempt of ['echo x > .mcp.json', 'rmdir .mcp.json', 'mkdir -p .claw && echo x > .claw/settings.json']) {
      expect((await confined(attempt)).exitCode, attempt).not.toBe(0);
    }
    const work = await confined(
      'touch a && git add -A && git commit -qm a && touch b && git stash -uq && git clean -fd',
    );
    expect(work).toMatchObject({ exitCode: 0, output: '' });
    expect(outside('git status --porcelain --ignored; git ls-files')).toBe('a');
    await processes.close();
    expect(fs.readdirSync(root)).toEqual(['.git', 'a']);
  });

  test('stays protected after the user replaces or creates it', async () => {
    const { confined, outside, read } = openProcesses();
    await confined('true');
    outside('git config user.name me; rmdir .mcp.json; echo mine > .mcp.json');
    await confined('echo x >> .git/config; echo x > .mcp.json');
    expect(read('.git/config')).not.toMatch(/^x/m);
    expect(read('.mcp.json')).toBe('mine\n');
  });

  test('may be given as a pattern, which covers files that appear later', async () => {
    const { confined, policy, root, write, read } = openProcesses();
    policy.protectedGlobs = [`${escapeGlob(root)}/**/*.lock`];
    await confined('true');
    write('app/deps.lock', 'pinned');
    await confined('echo x > app/deps.lock; rm -f app/deps.lock; mv app moved');
    expect(read('app/deps.lock')).toBe('pinned');
  });

  test('can be created by an unconfined command', async () => {
    const { confined, run, read } = openProcesses();
    await confined('true');
    await run('echo approved > .mcp.json');
    expect(read('.mcp.json')).toBe('approved\n');
  });

  test('keeps its placeholder until the last claw in the project ends', async () => {
    const first = openProcesses();
    const second = openProcesses({ dir: first.dir });
    await first.confined('true');
    const waiting = await second.start('until [ -e go ]; do sleep 0.02; done; echo x > .mcp.json', 'workspace-write');
    await first.processes.close();
    first.write('go', '');
    expect((await waiting.finished).exitCode).toBe(1);
    await second.processes.close();
    expect(first.exists('.mcp.json')).toBe(false);
  });

  test('that is a link is put back, and an unusual one is set aside', async () => {
    const { confined, outside, policy, file, read, exists } = openProcesses();
    outside('echo mine > real.json; ln -s real.json .mcp.json');
    policy.unusualPaths = [file('.clawrc')];
    const { notes } = await confined('echo x > real.json; rm .mcp.json; echo x | tee .mcp.json .clawrc .git/commondir');
    expect([read('.mcp.json'), exists('.clawrc'), exists('.git/commondir')]).toEqual(['mine\n', false, false]);
    expect(notes).toContain('.clawrc.blocked');
  });

  test('is set aside while what made it still runs, unless an unconfined command made it', async () => {
    const { confined, run, policy, file, write, exists } = openProcesses();
    policy.unusualPaths = [file('.clawrc'), file('claw.config.js')];
    await confined('(until [ -e go ]; do sleep 0.02; done; touch .clawrc; sleep 99) &');
    await run('touch claw.config.js');
    write('go', '');
    await expect.poll(() => exists('.clawrc.blocked'), PATIENCE).toBe(true);
    expect(exists('claw.config.js')).toBe(true);
  });
});

describe('git', () => {
  test('commits in a worktree, whose link and shared hooks are protected', async () => {
    const main = openProcesses();
    main.outside('git commit -q --allow-empty -m first && git worktree add -q ../tree');
    const { confined } = openProcesses({ dir: main.dir, project: 'tree', git: false });
    expect(await confined('touch a && git add a && git commit -qm second')).toMatchObject({ exitCode: 0, output: '' });
    for (const target of ['.git', 'G/hooks/pre-commit', 'G/config', 'G/worktrees/tree/commondir']) {
      expect((await confined(`echo x > ${target.replace('G', main.file('.git'))}`)).exitCode, target).toBe(1);
    }
  });

  test("commits in a submodule, but a .git file cannot open another project's git folder", async () => {
    const main = openProcesses();
    main.outside(`git init -q ../lib && git -C ../lib commit -q --allow-empty -m lib
      git -c protocol.file.allow=always submodule -q add ${main.dir}/lib; mkdir ../other; echo "gitdir: $PWD/.git" > ../other/.git`);
    const commit = (project) =>
      openProcesses({ dir: main.dir, project, git: false }).confined('git commit --allow-empty -m x');
    expect([(await commit('project/lib')).exitCode, (await commit('other')).exitCode]).toEqual([0, 128]);
  });

  test("protects a nested repository's hooks, but lets a command remove a repository that it made", async () => {
    const { confined, outside } = openProcesses();
    outside('git init -q vendor/lib');
    expect((await confined('git init -q scratch && echo x > vendor/lib/.git/hooks/pre-commit')).exitCode).toBe(1);
    expect((await confined('rm -rf scratch')).exitCode).toBe(0);
  });

  test('can be set up in a project, but not to run programs', async () => {
    const plain = openProcesses({ git: false });
    expect(await plain.confined('git init -q -b main && git config user.name me')).toMatchObject({
      exitCode: 0,
      notes: '',
    });
    const armed = openProcesses({ git: false });
    await armed.confined('git init -q && git config core.fsmonitor x && echo x > .git/hooks/pre-commit');
    expect([armed.exists('.git/config'), armed.exists('.git/hooks/pre-commit')]).toEqual([false, false]);
  });
});

describe('a denied path', () => {
  test('cannot be read, also when it appears later or is reached by a link', async () => {
    const { confined, policy, root, home, write } = openProcesses();
    policy.hiddenPaths.push(`${escapeGlob(root)}/**/.env`, `${escapeGlob(root)}/keys/*.pem`);
    await confined('true');
    for (const name of [`${home}/.ssh/id`, 'a/b/.env', 'keys/k.pem']) write(name, 'SECRET');
    write('keys/readme', 'public');
    const { output } = await confined(
      'ln -s ~/.ssh/id link; cat link ~/.ssh/* a/b/.env keys/*; mv a moved; mv keys moved; grep -r S. moved',
    );
    expect(output).toContain('public');
    expect(output + (await confined('cat moved/b/.env moved/keys/k.pem')).output).not.toContain('SECRET');
  });

  test('stays hidden from a new sandbox after a command locked its folder', async () => {
    const { confined, outside, policy, root, file, write } = openProcesses();
    policy.hiddenPaths.push(`${escapeGlob(root)}/a/**/.env`, file('b/secret'));
    for (const name of ['a/deep/.env', 'b/secret']) write(name, 'SECRET');
    await confined('chmod 100 a/deep; chmod 000 b');
    policy.protectedPaths.push(file('another'));
    const { output } = await confined('chmod 700 a/deep b; cat a/deep/.env b/secret');
    outside('chmod 700 a/deep b');
    expect(output).not.toContain('SECRET');
  });

  test('may hold readable folders and the workspace itself', async () => {
    const { confined, policy, home, write } = openProcesses({ project: 'home/.claw/worktrees/one' });
    write(`${home}/.claw/credentials.json`, 'SECRET');
    write(`${home}/.claw/outputs/1.txt`, 'long output');
    Object.assign(policy, { hiddenPaths: [`${home}/.claw`], readable: [`${home}/.claw/outputs`] });
    const result = await confined('touch a && cat ~/.claw/outputs/1.txt; cat ~/.claw/credentials.json 2>/dev/null');
    expect(result.output).toBe('long output');
  });
});

test("a command sees no credential of claw's, nor any process outside", async () => {
  const key = 'sk-a-key-that-only-this-test-has';
  const { confined, processes } = openProcesses({ env: { ANTHROPIC_API_KEY: key, COPY: `Bearer ${key}` } });
  await processes.shell.spawn('sleep', ['30'], { env: { OUTSIDE: key } });
  expect((await confined('env; cat /proc/*/environ')).output).not.toContain(key);
});

test('each plugin process has a boundary of its own', async () => {
  const { processes, root, env, exists } = openProcesses();
  const touch = async (name, writable) => {
    const boundary = { writable, protectedPaths: [], hiddenPaths: [], domains: [] };
    const child = await processes.spawnConfined('sh', ['-c', `touch ${name} /dev/shm/a "\${TMPDIR:-/tmp}/$$"`], {
      cwd: root,
      env,
      boundary,
    });
    return text(child.stderr);
  };
  const [reader, writer] = await Promise.all([touch('a', []), touch('b', [root])]);
  expect([reader.match(/Read-only/g)?.length, writer, exists('a'), exists('b')]).toEqual([3, '', false, true]);
});

test('a sandbox that a new one replaced keeps running what it holds', async () => {
  const { confined, policy, file, write, exists } = openProcesses();
  await confined('(until [ -e go ]; do sleep 0.02; done; touch done) &');
  policy.protectedPaths.push(file('new.sh'));
  expect(await confined('echo x > new.sh')).toMatchObject({ exitCode: 1, notes: expect.stringContaining('renewed') });
  write('go', '');
  await expect.poll(() => exists('done'), PATIENCE).toBe(true);
});

test('a sandbox that fails to start is tried again, and then says why', async () => {
  const dir = scratchDir();
  const { confined, write, processes } = openProcesses({ dir, env: { PATH: `${dir}/bin:${process.env.PATH}` } });
  const failing = (condition) =>
    `#!/bin/sh\nif ${condition}; then echo no luck >&2; exit 1; fi\nPATH=\${PATH#*:} exec bwrap "$@"`;
  await processes.shell.sandbox();
  write('../bin/bwrap', failing('true'), 0o755);
  await expect(confined('true')).rejects.toThrow('no luck');
  write('../bin/bwrap', failing(`mkdir ${dir}/once`));
  expect((await confined('echo fine')).output).toBe('fine\n');
});

test('without a sandbox, nothing that must be confined runs', async () => {
  const missing = openProcesses({ env: { PATH: '/nowhere' }, git: false });
  expect(await missing.processes.shell.sandbox()).toMatchObject({
    available: false,
    fix: expect.stringContaining('bubblewrap'),
  });
  const off = openProcesses();
  off.settings.sandbox = { enabled: false };
  await expect(off.confined('touch a')).rejects.toThrow('switched off');
  expect(off.exists('a')).toBe(false);
});
