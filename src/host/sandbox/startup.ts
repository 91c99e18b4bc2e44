import { text } from 'node:stream/consumers';
import { messageOf } from '../../lib/errors.ts';
import type { Child } from '../../sdk/index.ts';
import type { Launch } from '../processes/supervisor.ts';
import type { SandboxLaunch } from './platform.ts';

const START_TIMEOUT_MS = 30_000;

/** Has a NUL sent on stderr just before the program starts, which tells its failures from the sandbox's own. */
export function announcing(launch: Launch): Launch {
  const script = String.raw`printf '\0' >&2; exec "$@"`;
  return { ...launch, file: '/bin/sh', args: ['-c', script, 'sh', launch.file, ...launch.args] };
}

/** A file or socket that claw's parent left open would reach through the sandbox. Only bash can close any descriptor. */
export function withoutInheritedFiles(launch: Launch, bash: string): Launch {
  const last = launch.ipc ? 3 : 2;
  const script = `cd /dev/fd && for fd in *; do ((fd > ${last})) && eval "exec $fd>&-"; done; cd "$0" && exec "$@"`;
  return { ...launch, file: bash, args: ['--norc', '-pc', script, launch.cwd, launch.file, ...launch.args] };
}

/** Waits until the sandbox is up, and its network with it. If it fails or stalls instead, resolves to why. */
export async function startupFailure(child: Child, plan: SandboxLaunch): Promise<string | undefined> {
  const timer = setTimeout(() => void child.stop(), START_TIMEOUT_MS);
  try {
    let complaint = '';
    for await (const chunk of child.stderr.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      complaint += chunk.toString().split('\0')[0];
      if (!chunk.includes(0)) continue;
      child.stderr.unshift(chunk.subarray(chunk.indexOf(0) + 1));
      const failure = await plan.connected.catch(messageOf);
      if (failure !== undefined) return `${failure} ${complaint}${await finalError(child)}`.trim();
      return plan.isIntact() ? undefined : 'A protected path was replaced while it was starting.';
    }
    return complaint.trim() || 'It ended at once.';
  } finally {
    clearTimeout(timer);
  }
}

async function finalError(child: Child): Promise<string> {
  const [said] = await Promise.all([text(child.stderr), child.stop()]);
  // Of Node's report of a crash, one line holds the cause.
  return /^\w*Error\b.*/m.exec(said)?.[0] ?? said;
}
