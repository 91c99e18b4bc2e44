import type { ChildProcess } from 'node:child_process';
import net from 'node:net';
import * as z from 'zod';
import { splice, PortListeners } from './loopback.ts';
import type { BridgeMessage, BridgeRequest } from './protocol.ts';

const ANSWER_TIMEOUT_MS = 5000;

const port = z.int().min(1).max(65_535);
const bridgeMessage: z.ZodType<BridgeMessage> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('listener'), port }),
  z.object({ type: z.literal('done') }),
  z.object({ type: z.literal('dialed'), id: z.int() }),
  z.object({ type: z.literal('servers'), ports: z.array(port) }),
]);

interface BridgeEvents {
  /** A program in the sandbox has connected to a port that claw holds there. */
  onConnection(socket: net.Socket, port: number): void;
  onServers(ports: number[]): void;
}

/** Claw's end of the channel to a sandbox's bridge. See protocol.ts. */
export class Bridge {
  readonly #child: ChildProcess;
  readonly #events: BridgeEvents;
  readonly #listeners: PortListeners;
  readonly #visitors = new Map<number, net.Socket>();
  readonly #awaitingDone: (() => void)[] = [];
  #last = { ports: '', done: Promise.resolve() };
  #visits = 0;

  constructor(child: ChildProcess, events: BridgeEvents) {
    this.#child = child;
    this.#events = events;
    this.#listeners = new PortListeners(events.onConnection);
    child.on('message', (message, handle) => this.#receive(bridgeMessage.safeParse(message).data, handle));
    child.on('disconnect', () => {
      for (const visitor of this.#visitors.values()) visitor.destroy();
      for (const resolve of this.#awaitingDone) resolve();
    });
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  /** Holds these ports in the sandbox, but for those that are taken there. It settles also if the bridge ends. */
  listen(ports: number[]): Promise<void> {
    if (!this.isAlive || ports.join() === this.#last.ports) return this.#last.done;
    const { promise, resolve } = Promise.withResolvers<void>();
    // A command can suspend the bridge. The first answer has the time that the sandbox has to start.
    const timer = this.#last.ports ? setTimeout(() => this.stop(), ANSWER_TIMEOUT_MS) : undefined;
    this.#last = { ports: ports.join(), done: promise.then(() => clearTimeout(timer)) };
    this.#awaitingDone.push(resolve);
    this.#listeners.want(ports);
    this.#send({ type: 'listen', ports });
    return this.#last.done;
  }

  /** Joins a visitor from the host to a server in the sandbox. */
  forward(visitor: net.Socket, port: number): void {
    if (!this.isAlive) return void visitor.destroy();
    this.#visitors.set(++this.#visits, visitor);
    this.#send({ type: 'dial', id: this.#visits, port });
  }

  /** Ends the bridge's process. The ports that it has handed over stay open. */
  stop(): void {
    if (this.isAlive) this.#child.disconnect();
  }

  close(): void {
    this.stop();
    this.#listeners.want([]);
  }

  #send(request: BridgeRequest): void {
    this.#child.send(request, () => {});
  }

  #receive(message: BridgeMessage | undefined, handle: unknown): void {
    if (message?.type === 'listener' && handle instanceof net.Server) this.#listeners.adopt(message.port, handle);
    if (message?.type === 'done') this.#awaitingDone.shift()?.();
    if (message?.type === 'servers') this.#events.onServers(message.ports);
    if (message?.type !== 'dialed') return;
    const visitor = this.#visitors.get(message.id);
    this.#visitors.delete(message.id);
    if (visitor && handle instanceof net.Socket) splice(visitor, Object.assign(handle, { allowHalfOpen: true }));
    else visitor?.destroy();
  }
}
