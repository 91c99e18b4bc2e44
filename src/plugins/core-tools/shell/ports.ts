import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listeningPorts } from '../../../lib/net/listening-ports.ts';

const MAX_PORT = 65_535;
/** A sandboxed server's port stays open on the host for a moment after the server has gone. */
const CLOSING_MS = 1000;
const POLL_MS = 50;

/** The port that a `wait_for` names, if it is one. */
export function portIn(target: string | number | undefined): number | undefined {
  const port = /^\d+$/.test(String(target)) ? Number(target) : 0;
  if (port > 0 && port <= MAX_PORT) return port;
  if (typeof target !== 'number') return undefined;
  throw new Error(`wait_for: ${target} is not a port. Give one from 1 to ${MAX_PORT}, or a pattern in quotes.`);
}

/** The Linux sandbox publishes its servers on the host's loopback, so they show here too. */
export async function isListening(port: number): Promise<boolean> {
  // Where the kernel lists them, no connection is spent on a server that takes only one.
  if (process.platform === 'linux') return (await listeningPorts()).includes(port);
  const socket = net.connect({ host: 'localhost', port, autoSelectFamily: true });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CLOSING_MS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Whether something else holds a port, and is not just letting go of it. */
export async function isTaken(port: number): Promise<boolean> {
  for (let waited = 0; await isListening(port); waited += POLL_MS) {
    if (waited >= CLOSING_MS) return true;
    await sleep(POLL_MS);
  }
  return false;
}
