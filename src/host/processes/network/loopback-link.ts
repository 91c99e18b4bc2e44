import type net from 'node:net';
import type { NetworkAccess } from './access.ts';
import { listeningPorts, watchListeningPorts } from './listening-ports.ts';
import { PortListeners, splice } from './loopback.ts';
import { isPort, line, onLines } from './protocol.ts';

const MAX_PUBLISHED_PORTS = 64;
const REFRESH_INTERVAL_MS = 1000;
const ANSWER_TIMEOUT_MS = 5000;

/**
 * Makes localhost work across the sandbox's wall. A server inside is published on the host's loopback, for the user's
 * browser. A server on the host is mirrored inside, where a connection to it needs permission.
 */
export class LoopbackLink {
  readonly #control: net.Socket;
  readonly #access: NetworkAccess;
  readonly #published = new PortListeners((visitor, port) => this.#dial(visitor, port));
  readonly #polledPorts = watchListeningPorts();
  readonly #visitors = new Map<number, net.Socket>();
  readonly #awaitingMirror: (() => void)[] = [];
  #mirrored = { request: line('mirror'), done: Promise.resolve() };
  #visits = 0;

  constructor(control: net.Socket, access: NetworkAccess) {
    this.#control = control;
    this.#access = access;
    control.on('end', () => control.destroy()).resume();
    if (!access.sharesLoopback) return;

    access.shared.published.set(access, this.#published);
    onLines(control, (verb, ports) => {
      if (verb === 'mirrored') this.#awaitingMirror.shift()?.();
      if (verb === 'listening') void this.#published.set(ports.filter(isPort).slice(0, MAX_PUBLISHED_PORTS));
    });
    const timer = setInterval(() => void this.refresh(this.#polledPorts), REFRESH_INTERVAL_MS).unref();
    control.on('close', () => {
      clearInterval(timer);
      access.shared.published.delete(access);
      void this.#published.set([]);
      for (const visitor of this.#visitors.values()) visitor.destroy();
      for (const resolve of this.#awaitingMirror) resolve();
    });
  }

  /** False if the bridge is gone. A command needs the ports as they are now, while a poll can make do with a guess. */
  async refresh(hostPorts: () => Promise<number[]> = listeningPorts): Promise<boolean> {
    if (this.#access.sharesLoopback) {
      const ports = (await hostPorts()).filter((port) => !this.#published.holds(port));
      const request = line('mirror', ports);
      if (request !== this.#mirrored.request && !this.#control.destroyed) {
        this.#mirrored = { request, done: this.#askToMirror(request) };
      }
      await this.#mirrored.done;
    }
    return !this.#control.destroyed;
  }

  /** Joins a visitor from the host to the connection that the bridge made for it. */
  answer(id: number, guest: net.Socket): void {
    const visitor = this.#visitors.get(id);
    this.#visitors.delete(id);
    if (visitor) splice(visitor, guest);
    else guest.destroy();
  }

  async #askToMirror(request: string): Promise<void> {
    const timer = setTimeout(() => this.#control.destroy(), ANSWER_TIMEOUT_MS);
    this.#control.write(request);
    await new Promise<void>((resolve) => this.#awaitingMirror.push(resolve));
    clearTimeout(timer);
  }

  #dial(visitor: net.Socket, port: number): void {
    const id = ++this.#visits;
    this.#visitors.set(
      id,
      visitor.on('close', () => this.#visitors.delete(id)),
    );
    this.#control.write(line('dial', [id, port]));
  }
}
