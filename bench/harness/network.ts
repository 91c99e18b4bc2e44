import { spawnSync } from 'node:child_process';

/** Whether `isolateNetwork` has started this process. */
export const IS_ISOLATED: boolean = process.env.BENCH_ISOLATED !== undefined;

/**
 * Runs this script again in a network namespace that has only loopback, and without the caller's variables. No agent can
 * then reach a real service or find a real key.
 */
export function isolateNetwork(): void {
  if (IS_ISOLATED) return;
  // Another user than root gets capabilities only to bring loopback up. With them, bubblewrap would refuse to start.
  const isRoot = process.getuid?.() === 0;
  const unshare = isRoot ? ['--net'] : ['--net', '--map-current-user', '--keep-caps'];
  const dropCapabilities = isRoot ? [] : ['setpriv', '--ambient-caps=-all', '--inh-caps=-all'];
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, PEERS: process.env.PEERS, BENCH_ISOLATED: '1' };
  const probe = spawnSync('unshare', [...unshare, 'true'], { env, encoding: 'utf8' });
  if (probe.status !== 0) {
    const cause = probe.error?.message ?? probe.stderr.trim();
    throw new Error(`Cannot make a network namespace (${cause}). Allow user namespaces, or run this as root.`);
  }
  const script = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const args = [...unshare, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...dropCapabilities, ...script];
  process.exit(spawnSync('unshare', args, { stdio: 'inherit', env }).status ?? 1);
}
