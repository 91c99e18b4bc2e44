// Holds a sandbox's ports on the host, and joins each visitor to claw. See published-ports.ts.
import net from 'node:net';
import { listenOnLoopback, PortListeners, splice } from './loopback.ts';
import type { ForwardedPort } from './protocol.ts';

let wanted: ForwardedPort[] = [];
let queue = Promise.resolve();

const listeners = new PortListeners((visitor, port) => {
  const path = wanted.find((other) => other.port === port)?.path;
  if (path === undefined) visitor.destroy();
  else splice(visitor, net.connect({ path, allowHalfOpen: true }));
});

async function forward(request: ForwardedPort[]): Promise<void> {
  wanted = request;
  const ports = request.map(({ port }) => port);
  listeners.want(ports);
  for (const port of ports.filter((other) => !listeners.ports.includes(other))) {
    for (const server of await listenOnLoopback(port)) listeners.adopt(port, server);
  }
  process.send?.(listeners.ports);
}

process.title = 'claw-ports';
process.on('disconnect', () => process.exit());
process.on('message', (request: ForwardedPort[]) => void (queue = queue.then(() => forward(request))));
