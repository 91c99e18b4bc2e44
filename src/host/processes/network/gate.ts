import { once } from 'node:events';
import fs from 'node:fs';
import type { Server } from 'node:http';
import net from 'node:net';
import { entryPath } from '../../installation.ts';
import type { Environment } from '../environment.ts';
import type { NetworkAccess } from './access.ts';
import { splice, dialLoopback } from './loopback.ts';
import { LoopbackLink } from './loopback-link.ts';
import { GATE_SOCKET, isPort, PROXY_PORT, PROXY_SOCKET } from './protocol.ts';
import { proxyVariables } from './variables.ts';

/** For each socket. It keeps a sandbox from using up claw's file descriptors. */
const MAX_CONNECTIONS = 1024;

/** Starts the bridge beside the program, with none of the user's Node options. */
const WITH_BRIDGE = '(/usr/bin/env -i "$1" "$2" "$3" "$4" </dev/null >/dev/null &); shift 4; exec "$@"';

export interface Gate {
  /** What goes before the program and its arguments, inside the sandbox. */
  wrapper: string[];
  env: Environment;
  /** Settles once the bridge has called, and has mirrored the host's ports. */
  connected: Promise<void>;
  /** Mirrors the host's ports as they are now. False if the bridge is gone. */
  refresh(): Promise<boolean>;
  close(): void;
}

/** Calls back with a connection's first line, and leaves the rest unread. */
function onGreeting(socket: net.Socket, listener: (verb: string, number: number) => void): void {
  socket.once('data', (chunk: Buffer) => {
    const end = chunk.indexOf('\n');
    const [verb = '', number] = chunk.toString('latin1', 0, Math.max(end, 0)).split(' ');
    socket.pause().unshift(chunk.subarray(end + 1));
    listener(verb, Number(number));
  });
}

/** Claw's end of a Linux sandbox's network. Anything inside can call here, so each request is judged. See protocol.ts. */
export async function openGate(folder: string, access: NetworkAccess): Promise<Gate> {
  const connected = Promise.withResolvers<void>();
  const sockets = new Set<net.Socket>();
  let link: LoopbackLink | undefined;
  let proxy: Promise<Server> | undefined;

  async function admit(socket: net.Socket, verb: string, number: number): Promise<void> {
    if (verb === 'control' && !link) {
      link = new LoopbackLink(socket, access);
      await link.refresh();
      connected.resolve();
    } else if (verb === 'guest' && link) link.answer(number, socket);
    else if (verb === 'host' && isPort(number) && (await access.permits('localhost', number)) && !socket.destroyed) {
      splice(socket, dialLoopback(number));
    } else socket.destroy();
  }

  async function serveProxy(socket: net.Socket): Promise<void> {
    proxy ??= import('./proxy.ts').then(({ createProxy }) => createProxy(access));
    (await proxy).emit('connection', socket);
    socket.resume();
  }

  // A socket's path is limited to about a hundred bytes, which the folder's own may exceed.
  const folderFd = fs.openSync(folder, 'r');
  function listen(name: string, onConnection: (socket: net.Socket) => void): net.Server {
    const server = net.createServer({ allowHalfOpen: true, pauseOnConnect: true }, (socket) => {
      sockets.add(socket);
      onConnection(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    });
    server.maxConnections = MAX_CONNECTIONS;
    return server.listen(`/proc/self/fd/${folderFd}/${name}`).unref();
  }
  const servers = [
    listen(GATE_SOCKET, (socket) => onGreeting(socket.resume(), (verb, number) => void admit(socket, verb, number))),
    listen(PROXY_SOCKET, (socket) => void serveProxy(socket).catch(() => socket.destroy())),
  ];
  await Promise.all(servers.map((server) => once(server, 'listening')));

  const bridge = [process.execPath, entryPath('sandbox-bridge'), folder, String(access.sharesLoopback)];
  return {
    wrapper: ['/bin/sh', '-c', WITH_BRIDGE, 'sh', ...bridge],
    env: proxyVariables(PROXY_PORT, access.sharesLoopback),
    connected: connected.promise,
    refresh: async () => (await link?.refresh()) ?? false,
    close() {
      for (const server of servers) server.close();
      for (const socket of sockets) socket.destroy();
      fs.closeSync(folderFd);
    },
  };
}
