import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { escapeGlob } from '../../../src/lib/files/path-globs.ts';
import { openShell, PATIENCE } from '../../support/shell.ts';
import { scratchDir } from '../../support/stage.ts';

describe('writes', () => {
  test('reach the workspace, added folders and the temp folder, and nothing else', async () => {
    const { confined, dir, home, policy, exists } = openShell({ project: "it's a [project]" });
    fs.mkdirSync(path.join(dir, 'added'));
    policy.writable.push(path.join(dir, 'added'));
    const temp = path.join(scratchDir(), 'note');
    expect(await confined(`touch a ../added/b ${temp}`)).toMatchObject({ exitCode: 0, output: '' });
    const outside = await confined('ln -s ~ out; touch ~/a; touch out/b; touch ../c; mount -o remount,rw ~; touch ~/d');
    expect(outside.output.match(/Read-only file system/g)).toHaveLength(4);
    expect(exists('a')).toBe(true);
    expect(exists('../added/b')).toBe(true);
    expect(exists('../c')).toBe(false);
    expect(exists(temp)).toBe(true);
    expect(fs.readdirSync(home)).toEqual(['.claw']);
  });

  test('meet no mount in the project, not even at an added folder', async () => {
    const { confined, policy, root, file, write } = openShell();
    for (const name of ['.claude/settings.json', '.husky/pre-commit', 'added/a']) write(name, '');
    policy.writable.push(file('added'));
    const { output } = await confined('cut -d" " -f5 /proc/self/mountinfo');
    expect(output.split('\n').filter((point) => point.startsWith(root))).toEqual([root]);
  });

  test('reach nothing in read-only mode', async () => {
    const { run, write } = openShell();
    write('a', 'seen');
    const { output } = await run('cat a; for d in . /tmp /var/tmp /run ~; do [ -w $d ] && echo $d; done', 'read-only');
    expect(output).toBe('seen');
    expect((await run('mktemp', 'read-only')).output).toMatch(/^\/dev\/shm\//);
  });

  test("do not reach the kernel's settings", async () => {
    const { confined } = openShell();
    expect((await confined('[ -w /proc/sys/kernel/core_pattern ]')).exitCode).toBe(1);
  });
});

describe('a path that a rule protects', () => {
  test('cannot be changed, linked, or moved along with its parent, while its neighbours can', async () => {
    const { confined, policy, file, write, read } = openShell();
    write('tools/guards/check.sh', 'safe');
    policy.protectedPaths.push(file('tools/guards/check.sh'));
    for (const attempt of ['echo x > F', 'rm F', 'mv tools/guards moved', 'mv tools moved']) {
      const result = await confined(attempt.replace('F', 'tools/guards/check.sh'));
      expect(result, attempt).toMatchObject({ exitCode: 1, notes: expect.stringContaining('a rule protects') });
    }
    expect((await confined('ln tools/guards/check.sh hard')).exitCode).toBe(1);
    expect(read('tools/guards/check.sh')).toBe('safe');
    const move = 'touch tools/guards/a && git add tools/guards/a && git mv tools/guards/a .';
    expect(await confined(move)).toMatchObject({ exitCode: 0, output: '' });
  });

  test('stays protected after the user replaces or creates it', async () => {
    const { confined, outside, policy, file, write, read } = openShell();
    write('replaced', '');
    policy.protectedPaths.push(file('replaced'), file('created'));
    await confined('true');
    outside('rm replaced; echo mine | tee replaced created');
    await confined('echo x | tee replaced created');
    expect(read('replaced')).toBe('mine\n');
    expect(read('created')).toBe('mine\n');
  });

  test('may be given as a pattern, which covers files that appear later', async () => {
    const { confined, policy, root, write, read } = openShell();
    policy.protectedGlobs = [`${escapeGlob(root)}/**/*.lock`];
    await confined('true');
    write('app/deps.lock', 'pinned');
    await confined('echo x > app/deps.lock; rm -f app/deps.lock; mv app moved');
    expect(read('app/deps.lock')).toBe('pinned');
  });
});

describe('a note about the sandbox', () => {
  test('follows only a failure that it caused', async () => {
    const { confined, home, write } = openShell();
    write(`${home}/.ssh/id`, '');
    write('script', '');
    for (const line of ['touch ~/a; true', './script', 'cat .', 'cat /tmp/no/such/file', 'exit 1'])
      expect((await confined(line)).notes, line).toBe('');
    expect((await confined('cat ~/.ssh/id')).notes).toBe('~/.ssh/id is denied, so the sandbox hides it.');
    expect((await confined('touch ~/a')).notes).toMatch(/^The sandbox cannot write ~\/a, [^.]+\.$/);
  });

  test('names the way out only if someone can approve it', async () => {
    const { confined, person } = openShell();
    person.isPresent = true;
    expect((await confined('touch ~/a')).notes).toContain('dangerouslyDisableSandbox');
    expect(person.asked).toEqual([]);
  });

  test.each(['../home/remote.git', 'file://$HOME/remote.git'])(
    'lets the person allow a push to %s',
    async (address) => {
      const { confined, outside, person, home } = openShell();
      outside(`git init -q --bare ${home}/remote.git && git commit -q --allow-empty -m first`);
      Object.assign(person, { isPresent: true, allows: true });
      const push = `git push ${address} HEAD:refs/heads/work`;
      expect((await confined(push)).notes).toContain('Run it again');
      expect(person.asked).toEqual([`${home}/remote.git`]);
      expect((await confined(push)).exitCode).toBe(0);
    },
  );

  test.each([
    ['mkdir -p ~/.tool/cache/v1', '.tool'],
    ['mkdir ~/.tool', '.tool'],
    [`node -e 'fs.mkdirSync(os.homedir() + "/.tool/a", { recursive: true })'`, '.tool'],
    ['mkdir -p ~/.config/tool/x', '.config/tool'],
    [`python3 -c 'open("../home/my notes/a", "w")'`, 'my notes'],
    [`node -e 'fs.mkdirSync(os.homedir() + "/my notes/a")'`, 'my notes'],
  ])('lets the person allow the folder that refused %s', async (line, folder) => {
    const { confined, person, home, write } = openShell();
    for (const name of ['.config/other', 'my notes/old']) write(`${home}/${name}`, '');
    Object.assign(person, { isPresent: true, allows: false });
    expect((await confined(line)).notes).toContain('did not allow');
    person.allows = true;
    expect((await confined(line)).notes).toContain('Run it again');
    expect(person.asked).toEqual([`${home}/${folder}`, `${home}/${folder}`]);
    expect((await confined(`touch ~/'${folder}/new'`)).exitCode).toBe(0);
    expect((await confined('touch ~/.config/other')).exitCode).toBe(1);
  });
});

test('a commit works in a worktree and a submodule, but a .git file cannot open another repository', async () => {
  const main = openShell();
  main.outside(`git init -q ../lib && git -C ../lib commit -q --allow-empty -m lib
    git commit -q --allow-empty -m first && git worktree add -q ../tree
    git -c protocol.file.allow=always submodule -q add ${main.dir}/lib; mkdir ../other; echo "gitdir: $PWD/.git" > ../other/.git`);
  const exitCodes = [];
  for (const project of ['tree', 'project/lib', 'other']) {
    const { confined } = openShell({ dir: main.dir, project, git: false });
    exitCodes.push((await confined('git commit --allow-empty -m x')).exitCode);
  }
  expect(exitCodes).toEqual([0, 0, 128]);
});

test("a socket of the host's is reached only if the settings list it", async () => {
  const { confined, policy } = openShell();
  const socket = path.join(scratchDir(), 'agent.sock');
  const server = net.createServer((client) => client.end('reached')).listen(socket);
  onTestFinished(() => void server.close());
  const connect = `node -e 'net.connect("${socket}").on("error", () => {}).pipe(process.stdout)'`;
  expect((await confined(`mv ${path.dirname(socket)}{,-moved} 2>&-; ${connect}`)).output).toBe('');
  policy.sockets = [socket];
  expect((await confined(connect)).output).toBe('reached');
});

test('what a claw that went down with its keeper left behind is cleared by the next', async () => {
  const { confined, processes, workspace, write } = openShell();
  const run = `${workspace.stateDir}/run`;
  write(`${run}/claw-${spawnSync('true').pid}-a/locked/file`, '');
  await confined('true');
  await processes.close();
  await expect.poll(() => fs.readdirSync(run), PATIENCE).toEqual([]);
});

describe('a denied path', () => {
  test('cannot be read, also when it appears later or is reached by a link', async () => {
    const { confined, policy, root, home, write } = openShell();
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
    const { confined, outside, policy, root, file, write } = openShell();
    policy.hiddenPaths.push(`${escapeGlob(root)}/a/**/.env`, file('b/secret'));
    for (const name of ['a/deep/.env', 'b/secret']) write(name, 'SECRET');
    await confined('chmod 100 a/deep; chmod 000 b');
    write('another', '');
    policy.protectedPaths.push(file('another'));
    const { output } = await confined('chmod 700 a/deep b; cat a/deep/.env b/secret');
    outside('chmod 700 a/deep b');
    expect(output).not.toContain('SECRET');
  });

  test('may hold readable folders and the workspace itself', async () => {
    const { confined, policy, home, write } = openShell({ project: 'home/.claw/worktrees/one' });
    write(`${home}/.claw/credentials.json`, 'SECRET');
    write(`${home}/.claw/outputs/1.txt`, 'long output');
    Object.assign(policy, { hiddenPaths: [`${home}/.claw`], readable: [`${home}/.claw/outputs`] });
    const result = await confined('touch a && cat ~/.claw/outputs/1.txt; cat ~/.claw/credentials.json 2>/dev/null');
    expect(result.output).toBe('long output');
  });
});

test("a command sees no credential of claw's, nor any process outside", async () => {
  const key = 'sk-a-key-that-only-this-test-has';
  const { confined, shell } = openShell({ env: { ANTHROPIC_API_KEY: key, COPY: `Bearer ${key}` } });
  await shell.spawn('sleep', ['30'], { env: { OUTSIDE: key } });
  expect((await confined('env; cat /proc/*/environ')).output).not.toContain(key);
});

test('each plugin process has a boundary of its own', async () => {
  const { startPlugin, root, exists } = openShell();
  const touch = async (name, writable) => {
    const boundary = { writable, protectedPaths: [], hiddenPaths: [], domains: [] };
    const child = await startPlugin('sh', ['-c', `touch ${name} /dev/shm/a "\${TMPDIR:-/tmp}/$$"`], boundary);
    return text(child.stderr);
  };
  const [reader, writer] = await Promise.all([touch('a', []), touch('b', [root])]);
  expect(reader.match(/Read-only/g)).toHaveLength(3);
  expect(writer).toBe('');
  expect({ a: exists('a'), b: exists('b') }).toEqual({ a: false, b: true });
});

test('a sandbox that a new one replaced keeps running what it holds', async () => {
  const { confined, policy, file, write, exists } = openShell();
  await confined('(until [ -e go ]; do sleep 0.02; done; touch done) &');
  write('new.sh', '');
  policy.protectedPaths.push(file('new.sh'));
  expect(await confined('echo x > new.sh')).toMatchObject({ exitCode: 1, notes: expect.stringContaining('renewed') });
  write('go', '');
  await expect.poll(() => exists('done'), PATIENCE).toBe(true);
});

test('a sandbox that fails to start is tried again, and then says why', async () => {
  const dir = scratchDir();
  const { confined, write, shell } = openShell({ dir, env: { PATH: `${dir}/bin:${process.env.PATH}` } });
  const failing = (condition) =>
    `#!/bin/sh\nif ${condition}; then echo no luck >&2; exit 1; fi\nPATH=\${PATH#*:} exec bwrap "$@"`;
  await shell.sandbox();
  write('../bin/bwrap', failing('true'), 0o755);
  await expect(confined('true')).rejects.toThrow('no luck');
  write('../bin/bwrap', failing(`mkdir ${dir}/once`));
  expect((await confined('echo fine')).output).toBe('fine\n');
});

test('without a sandbox, nothing that must be confined runs', async () => {
  const missing = openShell({ env: { PATH: '/nowhere' }, git: false });
  expect(await missing.shell.sandbox()).toMatchObject({
    available: false,
    fix: expect.stringContaining('bubblewrap'),
  });
  const off = openShell();
  off.settings.sandbox = { enabled: false };
  await expect(off.confined('touch a')).rejects.toThrow('switched off');
  expect(off.exists('a')).toBe(false);
});
