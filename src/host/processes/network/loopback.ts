import net from 'node:net';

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

/** Listens on a changing set of loopback ports. One that is taken is passed over. */
export class PortListeners {
  readonly #servers = new Map<number, net.Server[]>();
  readonly #onConnection: (socket: net.Socket, port: number) => void;

  constructor(onConnection: (socket: net.Socket, port: number) => void) {
    this.#onConnection = onConnection;
  }

  holds(port: number): boolean {
    return this.#servers.has(port);
  }

  async set(ports: readonly number[]): Promise<void> {
    for (const [port, servers] of this.#servers) {
      if (ports.includes(port)) continue;
      for (const server of servers) server.close();
      this.#servers.delete(port);
    }
    await Promise.all(ports.filter((port) => !this.holds(port)).map((port) => this.#listen(port)));
  }

  async #listen(port: number): Promise<void> {
    const servers: net.Server[] = [];
    this.#servers.set(port, servers);
    const results = ADDRESSES.map(({ address }) => {
      const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
        this.#onConnection(
          socket.on('error', () => {}),
          port,
        ),
      );
      servers.push(server.unref());
      return new Promise<boolean>((resolve) => {
        server.on('error', (error: NodeJS.ErrnoException) =>
          resolve(error.code === 'EADDRNOTAVAIL' || error.code === 'EAFNOSUPPORT'),
        );
        server.listen(port, address, () => resolve(true));
      });
    });
    // Half of a port would take visitors from the program that has the other half.
    if ((await Promise.all(results)).every(Boolean)) return;
    for (const server of servers) server.close();
    if (this.#servers.get(port) === servers) this.#servers.delete(port);
  }
}
