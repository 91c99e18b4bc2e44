// Git stays in the sandbox, and its hooks with it. Only ssh runs outside, with the user's keys and agent. The client's
// request carries ssh's input, the response its output, and the response's trailers its complaints and exit code.
import http from 'node:http';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../../../lib/errors.ts';
import { describeRemote, gitSshRule } from '../../permissions/git-ssh.ts';
import { withoutCredentials } from '../../processes/environment.ts';
import { createExec } from '../../processes/exec.ts';
import { programFolders } from '../../processes/programs.ts';
import type { NetworkAccess, SharedNetwork } from './access.ts';
import { parseGitSshCall } from './git-ssh-call.ts';

const MAX_STDERR_BYTES = 3000;
const STDERR_PATIENCE_MS = 200;
const SSH_FAILURE = 255;
/** Nobody is at a terminal, and the user's config must not open more than the one command's streams. */
const SSH_OPTIONS = ['-Tax', '-oBatchMode=yes', '-oClearAllForwardings=yes', '-oSendEnv=GIT_PROTOCOL'];

const clientCall = z.object({ args: z.array(z.string()), protocol: z.string().optional() });

export function createGitSshServer(access: NetworkAccess): http.Server {
  return http.createServer({ requestTimeout: 0 }, (request, response) => {
    void relay(access, request, response)
      .catch((error: unknown) => ({ stderr: `claw: ${messageOf(error)}\n`, exit: SSH_FAILURE }))
      .then(({ stderr, exit }) => {
        response.flushHeaders();
        response.addTrailers({ stderr: Buffer.from(stderr).toString('base64'), exit });
        response.end();
      });
  });
}

async function relay(
  { shared }: NetworkAccess,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<{ stderr: string; exit: number }> {
  const { args, protocol } = clientCall.parse(JSON.parse(decodeURIComponent(request.url?.slice(1) ?? '')));
  const { remote, command } = parseGitSshCall(args);
  if (!(await shared.allowGitSsh(remote))) {
    throw new Error(`The user has not allowed this ${describeRemote(remote)}. Its rule is ${gitSshRule(remote)}.`);
  }

  const { workspace, supervisor } = shared;
  const env = {
    ...withoutCredentials(workspace.env),
    PATH: programFolders(workspace).join(':'),
    GIT_PROTOCOL: protocol === 'version=2' ? protocol : '',
  };
  const port = remote.port === undefined ? [] : ['-p', String(remote.port)];
  const sshArgs = [...SSH_OPTIONS, ...port, '--', remote.destination, command];
  const script = `${await usersSsh(shared, env.PATH)} "$@"`;
  // Not in the project, where a relative path in that command would lead to what the sandbox can write.
  const launch = { file: '/bin/sh', args: ['-c', script, 'ssh', ...sshArgs], cwd: '/', env };
  const ssh = await supervisor.startBuffered(launch);
  void finished(response).catch(() => ssh.stop());

  let stderr = Buffer.alloc(0);
  ssh.stderr.on('data', (chunk: Buffer) => (stderr = Buffer.concat([stderr, chunk]).subarray(-MAX_STDERR_BYTES)));
  request.pipe(ssh.stdin.on('error', () => {}));
  ssh.stdout.pipe(response, { end: false });
  const [{ exitCode }] = await Promise.all([ssh.exited, finished(ssh.stdout)]);
  // A lasting connection (ControlPersist) may keep stderr open.
  await Promise.race([finished(ssh.stderr), sleep(STDERR_PATIENCE_MS)]);
  return { stderr: stderr.toString(), exit: exitCode ?? SSH_FAILURE };
}

/** The command that git would run outside the sandbox, but never one that the repository's own config names. */
async function usersSsh({ workspace, supervisor }: SharedNetwork, PATH: string): Promise<string> {
  if (workspace.env.GIT_SSH_COMMAND) return workspace.env.GIT_SSH_COMMAND;
  const exec = createExec(workspace, async () => supervisor);
  const { stdout } = await exec('git', ['config', '--global', '--includes', 'core.sshCommand'], { env: { PATH } });
  return stdout.trim() || 'ssh';
}
