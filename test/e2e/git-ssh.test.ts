import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { createSession } from 'claw-code';
import { execa, execaSync } from 'execa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStage } from '../support/stage.ts';

const SSHD = '/usr/sbin/sshd';
const bash = (command: string) => [{ tool: 'bash', input: { command } }];

/** A project whose origin is behind an sshd on loopback. The key lies where the sandbox cannot read it. */
async function withSshOrigin() {
  const stage = await openStage();
  const inSsh = (name: string) => path.join(stage.home, '.ssh', name);
  fs.mkdirSync(inSsh(''));
  for (const name of ['host', 'key']) execaSync('ssh-keygen', ['-qt', 'ed25519', '-N', '', '-f', inSsh(name)]);
  // As root, sshd needs this folder, which its service would make.
  if (process.getuid() === 0) fs.mkdirSync('/run/sshd', { recursive: true });
  const serverConfig = stage.write(
    inSsh('sshd_config'),
    `HostKey ${inSsh('host')}\nAuthorizedKeysFile ${inSsh('key.pub')}\nStrictModes no\nPermitUserRC no\nAcceptEnv GIT_PROTOCOL\nSetEnv HOME=${stage.home}\n`,
  );
  let logins = 0;
  const server = net.createServer((socket) => {
    const sshd = execa(SSHD, ['-i', '-f', serverConfig], { buffer: false, reject: false });
    socket.on('error', () => {}).pipe(sshd.stdin);
    sshd.stdout.pipe(socket);
    logins++;
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();

  // With -F, ssh reads none of this machine's own config.
  const config = stage.write(
    inSsh('config'),
    `HostName 127.0.0.1\nIdentityFile ${inSsh('key')}\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile ${inSsh('known')}\nGlobalKnownHostsFile /dev/null\nStrictHostKeyChecking accept-new\nLogLevel ERROR\n`,
  );
  stage.git('config', '--global', 'core.sshCommand', `ssh -F ${config}`);
  const origin = path.join(stage.dir, 'origin.git');
  const destination = `${os.userInfo().username}@git.test`;
  stage.git('init', '-q', '--bare', '-b', 'main', origin);
  stage.git('remote', 'add', 'origin', `ssh://${destination}:${port}${origin}`);
  stage.write('large.bin', randomBytes(5_000_000));
  stage.git('add', '.');
  stage.git('commit', '-qm', 'First');
  return { stage, origin, destination, port, location: `${destination}:${port}:${origin}`, logins: () => logins };
}

describe.skipIf(process.platform !== 'linux' || !fs.existsSync(SSHD))('git over SSH in the sandbox', () => {
  it('asks, saves a rule for one repository, and keeps hooks confined', async () => {
    const { stage, origin, location } = await withSshOrigin();
    stage.write('.git/hooks/pre-push', '#!/bin/sh\ntouch hook-ran; cat ~/.ssh/key; exit 0\n', 0o755);
    const asked = [];
    const approve = async ({ rules }) => (asked.push(...rules), { decision: 'always' });
    const session = await createSession({ cwd: stage.cwd, env: stage.env, approve });
    const clone = 'GIT_TRACE_PACKET=1 git clone -q "$(git remote get-url origin)" copy 2>&1 | grep -m1 -o "version 2"';
    stage.model.play(bash('git push origin main'), bash(`${clone}; git ls-remote origin main`));
    await Array.fromAsync(session.prompt('Push.'));
    await session.close();

    const head = stage.git('rev-parse', 'HEAD');
    const [pushed, fetched] = stage.results().map(({ text }) => text);
    expect(asked).toEqual([`GitSSH(push ${location})`, `GitSSH(fetch ${location})`]);
    expect(stage.git('-C', origin, 'rev-parse', 'main')).toBe(head);
    expect(stage.exists('hook-ran')).toBe(true);
    expect(pushed).toEqual(expect.not.stringContaining('PRIVATE KEY'));
    expect(fetched).toContain(`version 2\n${head}`);

    stage.model.play(bash('git clone -q "$(git remote get-url origin)" again && cmp large.bin again/large.bin'));
    expect(await stage.claw(['-p', 'Clone.'])).toMatchObject({ exitCode: 0, stderr: '' });
    expect(stage.results().at(-1).isError).toBe(false);
    expect(stage.exists('again/large.bin')).toBe(true);
  });

  it("runs nothing but what a rule names, and passes on ssh's and the server's complaints", async () => {
    const { stage, origin, destination, port, location, logins } = await withSshOrigin();
    const ssh = (args: string) => bash(`eval "$GIT_SSH_COMMAND" ${args}`);
    stage.model.play(
      bash('git push origin main'),
      ssh(`-p ${port} ${destination} id`),
      ssh(`-p ${port} ${destination} "\\"git-upload-pack '${origin}'; id\\""`),
      bash(`git ls-remote ssh://${destination}:${port}${origin}/../other.git`),
      ssh(`-F own-config ${destination} "\\"git-upload-pack '${origin}'\\""`),
      bash(`git ls-remote ssh://${destination}:${port}${origin}-missing`),
      ssh(
        `-p ${port} "'-oProxyCommand=touch ${stage.file('ran')}'" ${destination} "\\"git-upload-pack '${origin}'\\""`,
      ),
    );
    await stage.claw(['-p', 'Go.', '--allowedTools', `GitSSH(fetch ${location}*)`]);
    expect(stage.results().map(({ text }) => text)).toEqual([
      expect.stringContaining(`Its rule is GitSSH(push ${location})`),
      ...Array(3).fill(expect.stringContaining('only fetches or pushes a repository')),
      expect.stringContaining("Unknown option '-F'"),
      expect.stringContaining('does not appear to be a git repository'),
      expect.stringContaining('0000'),
    ]);
    expect(logins()).toBe(2);
    expect(stage.exists('ran')).toBe(false);
  });
});
