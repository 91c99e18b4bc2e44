import { once } from 'node:events';
import net from 'node:net';
import { codeOf } from '../../../lib/errors.ts';

const ADDRESSES = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

export function dialLoopback(port: number): net.Socket {
  const lookup: net.LookupFunction = (_name, _options, answer) => process.nextTick(answer, null, ADDRESSES);
  return net.connect({ host: 'localhost', port, lookup, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
}

/** Joins two connections until either fails or both have ended. */
export function splice(one: net.Socket, other: net.Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy()).on('close', () => to.destroySoon());
    from.pipe(to);
  }
}

/** Listens on a port for IPv4 and IPv6, or not at all: half of it would take visitors from whoever has the other half. */
export async function listenOnLoopback(port: number): Promise<net.Server[]> {
  const servers: net.Server[] = [];
  for (const { address } of ADDRESSES) {
    const server = net.createServer((early) => early.destroy()).listen(port, address);
    try {
      await once(server, 'listening');
      servers.push(server);
    } catch (error) {
      if (codeOf(error) === 'EADDRNOTAVAIL' || codeOf(error) === 'EAFNOSUPPORT') continue;
      for (const opened of servers) opened.close();
      return [];
    }
  }
  return servers;
}

/** Accepts connections on a changing set of ports, whose listening sockets are opened elsewhere. */
export class PortListeners {
  readonly #servers = new Map<number, net.Server[]>();
  readonly #onConnection: (socket: net.Socket, port: number) => void;
  #wanted: readonly number[] = [];

  constructor(onConnection: (socket: net.Socket, port: number) => void) {
    this.#onConnection = onConnection;
  }

  get ports(): number[] {
    return [...this.#servers.keys()];
  }

  /** Closes all other ports. */
  want(ports: readonly number[]): void {
    this.#wanted = ports;
    for (const [port, servers] of this.#servers) {
      if (ports.includes(port)) continue;
      for (const server of servers) server.close();
      this.#servers.delete(port);
    }
  }

  adopt(port: number, listener: net.Server): void {
    if (!this.#wanted.includes(port)) return void listener.close();
    const server = net.createServer({ allowHalfOpen: true, noDelay: true, pauseOnConnect: true }, (socket) => {
      socket.on('error', () => {});
      this.#onConnection(socket, port);
    });
    server.on('error', () => {});
    this.#servers.set(port, [...(this.#servers.get(port) ?? []), server.listen(listener).unref()]);
  }
}
