import type { ChildProcess } from 'node:child_process';
import type net from 'node:net';
import { lazy } from '../../../lib/async/lazy.ts';
import { entryPath } from '../../../lib/installation.ts';
import type { Environment } from '../../processes/environment.ts';
import type { NetworkAccess } from './access.ts';
import { Bridge } from './bridge.ts';
import { onHostPorts } from './host-ports.ts';
import { listeningPorts } from '../../../lib/net/listening-ports.ts';
import { dialLoopback, splice } from './loopback.ts';
import { GIT_SSH_PORT, PROXY_PORT } from './protocol.ts';
import { PublishedPorts } from './published-ports.ts';
import { gitSshVariables, proxyVariables } from './variables.ts';

/** These keep a sandbox from using up claw's file descriptors. */
const MAX_CONNECTIONS = 2048;
const MAX_PUBLISHED_PORTS = 64;

/** Starts the bridge beside the program, with none of the user's Node options. Only the bridge keeps the channel. */
const WITH_BRIDGE = `(/usr/bin/env -i NODE_CHANNEL_FD=3 "$1" "$2" </dev/null >/dev/null &)
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE; shift 2; exec "$@" 3>&-`;

export interface SandboxNetwork {
  /** What goes before the program and its arguments, inside the sandbox. */
  wrapper: string[];
  env: Environment;
  /** For the sandbox's `Launch`. */
  ipc(child: ChildProcess): void;
  /** Settles once the network is there, and rejects if the bridge ends first. */
  connected: Promise<void>;
  /** Mirrors the host's ports as they are now. False if the bridge is gone. */
  refresh(): Promise<boolean>;
  close(): void;
}

/**
 * A Linux sandbox's network. A server inside is published on the host's loopback, for the user's browser. A server on
 * the host is mirrored inside, where a connection to it needs permission.
 */
export function openNetwork(access: NetworkAccess, env: Environment): SandboxNetwork {
  const { sharesLoopback, shared } = access;
  const connected = Promise.withResolvers<void>();
  connected.promise.catch(() => {});
  const sockets = new Set<net.Socket>();
  const services = new Map([[PROXY_PORT, lazy(async () => (await import('./proxy.ts')).createProxy(access))]]);
  const published = new PublishedPorts(shared, (visitor, port) => bridge?.forward(visitor, port));
  const stopPolling = sharesLoopback ? onHostPorts((reading) => void mirror(reading)) : undefined;
  let bridge: Bridge | undefined;
  if (sharesLoopback) {
    services.set(
      GIT_SSH_PORT,
      lazy(async () => (await import('./git-ssh.ts')).createGitSshServer(access)),
    );
    shared.published.add(published);
  }

  async function admit(socket: net.Socket, port: number): Promise<void> {
    if (sockets.size >= MAX_CONNECTIONS) return void socket.destroy();
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    const service = await services.get(port)?.();
    if (service) service.emit('connection', socket.resume());
    else if ((await access.permits('localhost', port)) && !socket.destroyed) splice(socket, dialLoopback(port));
    else socket.destroy();
  }

  async function mirror(reading: Promise<number[] | undefined>): Promise<boolean> {
    // A port that is given up during the reading may still be in it.
    const [before, ports] = [published.claimed, await reading];
    const own = [...before, ...published.claimed];
    if (ports) access.hostPorts = ports.filter((port) => !own.includes(port));
    await bridge?.listen([...services.keys(), ...access.hostPorts]);
    return bridge?.isAlive === true;
  }

  async function connect(child: ChildProcess): Promise<void> {
    bridge = new Bridge(child, {
      onConnection: (socket, port) => void admit(socket, port).catch(() => socket.destroy()),
      onServers: (ports) => published.want(sharesLoopback ? ports.slice(0, MAX_PUBLISHED_PORTS) : []),
    });
    if (!(await mirror(sharesLoopback ? listeningPorts() : Promise.resolve([]))))
      throw new Error('Its network bridge ended.');
    // A plugin needs only the proxy's port.
    if (!sharesLoopback) bridge.stop();
  }

  return {
    wrapper: ['/bin/sh', '-c', WITH_BRIDGE, 'sh', process.execPath, entryPath('sandbox-bridge')],
    env: { ...proxyVariables(PROXY_PORT, sharesLoopback, env), ...(sharesLoopback && gitSshVariables()) },
    ipc: (child) => connected.resolve(connect(child)),
    connected: connected.promise,
    refresh: async () => !sharesLoopback || mirror(listeningPorts()),
    close() {
      stopPolling?.();
      bridge?.close();
      published.close();
      shared.published.delete(published);
      for (const socket of sockets) socket.destroy();
    },
  };
}
