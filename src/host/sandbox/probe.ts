import { shellQuote } from '../../lib/bash/quote.ts';
import { realPath } from '../../lib/files/paths.ts';
import type { SandboxStatus, Workspace } from '../../sdk/index.ts';
import { createExec } from '../processes/exec.ts';
import { findProgram } from '../processes/programs.ts';
import type { Supervisor } from '../processes/supervisor.ts';
import { bubblewrapArgs } from './bubblewrap.ts';

const PROBE_TIMEOUT_MS = 20_000;
const TRUE = ['/bin/sh', '-c', ':'];

/** Starts an empty sandbox, since one that is installed may still be forbidden to run. */
export async function probeSandbox(workspace: Workspace, supervisor: Supervisor): Promise<SandboxStatus> {
  const exec = createExec({ cwd: '/', env: {} }, async () => supervisor);
  async function attempt(kind: string, file: string, args: string[], fix: string): Promise<SandboxStatus> {
    const { exitCode, stderr, failure } = await exec(file, [...args, ...TRUE], { timeoutMs: PROBE_TIMEOUT_MS });
    if (exitCode === 0) return { available: true, kind };
    return {
      available: false,
      reason: `${kind} cannot start (${stderr.trim() || failure || `exit ${exitCode}`}).`,
      fix,
    };
  }

  if (process.platform === 'darwin') {
    const fix = 'Run claw outside any other sandbox.';
    return attempt('Seatbelt', '/usr/bin/sandbox-exec', ['-p', '(version 1)(allow default)'], fix);
  }
  if (process.platform !== 'linux') {
    return {
      available: false,
      reason: `There is no sandbox for ${process.platform}.`,
      fix: 'Use Linux, WSL 2 or macOS.',
    };
  }
  const bwrap = findProgram('bwrap', workspace);
  if (!bwrap) {
    const fix = 'Install it: `sudo apt install bubblewrap`, or the same with dnf or pacman.';
    return { available: false, reason: 'bubblewrap is not installed.', fix };
  }
  const profile = `abi <abi/4.0>, profile claw-bwrap "${realPath(bwrap)}" flags=(unconfined) { userns, }`;
  const fix = `It needs bubblewrap 0.5 or later and user namespaces. In a container, allow those. On Ubuntu 24.04, give it an AppArmor profile:
echo ${shellQuote(profile)} | sudo tee /etc/apparmor.d/claw-bwrap && sudo apparmor_parser -r /etc/apparmor.d/claw-bwrap`;
  const setup = { cwd: '/', sharedMemory: true };
  return attempt('bubblewrap', bwrap, bubblewrapArgs([{ path: '/dev/shm', access: 'private' }], setup), fix);
}
