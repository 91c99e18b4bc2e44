import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { codeOf } from '../../../lib/errors.ts';

/** A socket's path must fit in 104 bytes on macOS, and 108 on Linux. */
const MAX_PATH_BYTES = 100;

/** Where the path is too long, `use` is given one through a short-lived link to the folder. */
async function withShortPath<T>(file: string, use: (file: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(file) <= MAX_PATH_BYTES) return use(file);
  const holder = fs.mkdtempSync('/tmp/claw-');
  try {
    fs.symlinkSync(path.dirname(file), path.join(holder, 'run'));
    return await use(path.join(holder, 'run', path.basename(file)));
  } finally {
    fs.rmSync(holder, { recursive: true });
  }
}

/** Resolves to undefined when nobody listens. Unlike a process id, that cannot come to mean another program. */
export async function connect(file: string): Promise<net.Socket | undefined> {
  try {
    return await withShortPath(file, async (short) => {
      const socket = net.connect(short);
      await once(socket, 'connect');
      return socket;
    });
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export async function isListening(file: string): Promise<boolean> {
  // A process that is too busy to accept fills its queue, and is still there.
  const socket = await connect(file).catch((error: unknown) => codeOf(error) === 'EAGAIN' || Promise.reject(error));
  if (typeof socket === 'object') socket.destroy();
  return socket !== undefined;
}

/** Listens on a socket that only its owner can reach, in place of any that a dead process left. */
export async function listen(file: string, accept: (socket: net.Socket) => void): Promise<net.Server> {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.chmodSync(path.dirname(file), 0o700);
  if (await isListening(file)) throw new Error('The task is already running. Attach to it again.');
  fs.rmSync(file, { force: true });
  // A client that vanishes is noticed when its connection closes.
  const server = net.createServer((socket) => accept(socket.on('error', () => {})));
  await withShortPath(file, (short) => once(server.listen(short), 'listening'));
  fs.chmodSync(file, 0o600);
  return server;
}
