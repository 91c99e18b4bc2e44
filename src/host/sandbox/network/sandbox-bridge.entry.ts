// Runs inside a sandbox. See protocol.ts.
import type net from 'node:net';
import { watchListeningPorts } from '../../../lib/net/listening-ports.ts';
import { dialLoopback, listenOnLoopback } from './loopback.ts';
import type { BridgeMessage, BridgeRequest } from './protocol.ts';

const POLL_INTERVAL_MS = 200;

/** How many sockets claw holds on each port. */
const handedOver = new Map<number, number>();
const changedPorts = watchListeningPorts();
let queue = Promise.resolve();

function send(message: BridgeMessage, handle?: net.Server | net.Socket): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, handle, {}, resolve));
}

async function listen(ports: number[]): Promise<void> {
  for (const port of handedOver.keys()) if (!ports.includes(port)) handedOver.delete(port);
  for (const port of ports.filter((other) => !handedOver.has(other))) {
    const servers = await listenOnLoopback(port);
    if (servers.length > 0) handedOver.set(port, servers.length);
    for (const server of servers) await send({ type: 'listener', port }, server).then(() => server.close());
  }
  await send({ type: 'done' });
}

function dial(id: number, port: number): void {
  // Paused, so that what the server says first is left for claw to read.
  const socket = dialLoopback(port).pause();
  socket.on('connect', () => void send({ type: 'dialed', id }, socket));
  socket.on('error', () => void send({ type: 'dialed', id }));
}

async function reportServers(): Promise<void> {
  const ports = await changedPorts(handedOver.values().reduce((sum, count) => sum + count, 0));
  if (ports) await send({ type: 'servers', ports: ports.filter((port) => !handedOver.has(port)) });
}

// `pkill node` and its like are common commands, and are not meant for the bridge.
process.title = 'claw-bridge';
process.on('SIGTERM', () => {}).on('disconnect', () => process.exit());
process.on('message', (request: BridgeRequest) => {
  if (request.type === 'dial') dial(request.id, request.port);
  else queue = queue.then(() => listen(request.ports));
});
// In turn with `listen`, so that a port which claw gives up is never taken for a server's.
setInterval(() => void (queue = queue.then(reportServers)), POLL_INTERVAL_MS);
