import type { ChildProcess } from 'node:child_process';
import net from 'node:net';
import * as z from 'zod';
import { messageOf } from '../../../lib/errors.ts';
import { entryPath } from '../../../lib/installation.ts';
import { randomId } from '../../../lib/random-id.ts';
import type { SharedNetwork } from './access.ts';
import type { ForwardedPort } from './protocol.ts';

const heldPorts = z.array(z.int());

/**
 * The host's ports that lead to a sandbox's servers. A process of its own holds them and their connections, since
 * people free a port by killing whatever has it. That process starts with the first server.
 */
export class PublishedPorts {
  /** Those that are open on the host. */
  ports: readonly number[] = [];
  readonly #shared: SharedNetwork;
  readonly #onConnection: (visitor: net.Socket, port: number) => void;
  readonly #wanted = new Map<number, ForwardedPort & { server: net.Server }>();
  /** The person may want a port that they freed, so it stays free for as long as its server runs. */
  #freed: readonly number[] = [];
  #forwarder: ChildProcess | undefined;

  constructor(shared: SharedNetwork, onConnection: (visitor: net.Socket, port: number) => void) {
    this.#shared = shared;
    this.#onConnection = onConnection;
  }

  /** Those that are open, or may be at any moment. */
  get claimed(): number[] {
    return [...this.ports, ...this.#wanted.keys()];
  }

  /** Closes all other ports. */
  want(servers: readonly number[]): void {
    this.#freed = this.#freed.filter((port) => servers.includes(port));
    const ports = servers.filter((port) => !this.#freed.includes(port));
    for (const [port, { server }] of this.#wanted) {
      if (ports.includes(port)) continue;
      server.close();
      this.#wanted.delete(port);
    }
    for (const port of ports) if (!this.#wanted.has(port)) this.#listenFor(port);
    if (this.#forwarder === undefined && ports.length > 0) void this.#start();
    const request: ForwardedPort[] = Array.from(this.#wanted.values(), ({ port, path }) => ({ port, path }));
    this.#forwarder?.send(request, () => {});
  }

  close(): void {
    const forwarder = this.#forwarder;
    this.#forwarder = undefined;
    this.ports = [];
    this.want([]);
    if (forwarder?.connected) forwarder.disconnect();
  }

  /** An abstract socket has no file, which every sandbox would have to start afresh to hide. */
  #listenFor(port: number): void {
    const path = `\0claw-${randomId()}`;
    const server = net.createServer({ allowHalfOpen: true, pauseOnConnect: true }, (visitor) => {
      visitor.on('error', () => {});
      this.#onConnection(visitor, port);
    });
    server
      .on('error', () => {})
      .listen(path)
      .unref();
    this.#wanted.set(port, { port, path, server });
  }

  /** The supervisor hands over the channel before its first `await`, so the forwarder is there on return. */
  async #start(): Promise<void> {
    const { supervisor, notify } = this.#shared;
    const launch = { file: process.execPath, args: [entryPath('port-forwarder')], cwd: '/', env: {} };
    try {
      await supervisor.start({ ...launch, ipc: (forwarder) => this.#follow(forwarder) });
    } catch (error) {
      if (!supervisor.isClosed)
        notify('warning', `The sandbox's servers cannot be reached from outside it. ${messageOf(error)}`);
    }
  }

  #follow(forwarder: ChildProcess): void {
    this.#forwarder = forwarder;
    forwarder.on('message', (message) => {
      if (this.#forwarder === forwarder) this.ports = heldPorts.safeParse(message).data ?? [];
    });
    forwarder.on('exit', () => {
      if (this.#forwarder !== forwarder || this.#shared.supervisor.isClosed) return;
      const [lost, freed] = [[...this.#wanted.keys()], this.#freed];
      this.close();
      this.#freed = [...freed, ...lost];
      if (lost.length === 0) return;
      this.#shared.notify(
        'warning',
        `The process that forwarded ${lost.map((port) => `localhost:${port}`).join(', ')} into the sandbox has ended. What listens there still runs: stop it with /tasks, or have it restarted to reach it again.`,
      );
    });
  }
}
