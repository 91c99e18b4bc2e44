// Runs inside a sandbox: `sandbox-bridge <folder of the sockets> <whether to report servers>`. See protocol.ts.
import net from 'node:net';
import { watchListeningPorts } from './listening-ports.ts';
import { dialLoopback, PortListeners, splice } from './loopback.ts';
import { GATE_SOCKET, line, onLines, PROXY_PORT, PROXY_SOCKET } from './protocol.ts';

const POLL_INTERVAL_MS = 100;
const [folder = '', sharesLoopback] = process.argv.slice(2);

// `pkill node` is a common command, and should not take the network down.
process.title = 'claw-bridge';
// A socket's path is limited to about a hundred bytes, and a relative one is short.
process.chdir(folder);

function connect(path: string, greeting = ''): net.Socket {
  const socket = net.connect({ path, allowHalfOpen: true });
  socket.write(greeting);
  return socket;
}

function serve(): void {
  const control = connect(GATE_SOCKET, line('control')).on('end', () => process.exit());
  const mirrors = new PortListeners((socket, port) => splice(socket, connect(GATE_SOCKET, line('host', [port]))));
  onLines(control, (verb, numbers) => {
    const [id = 0, port = 0] = numbers;
    if (verb === 'mirror') void mirrors.set(numbers).then(() => control.write(line('mirrored')));
    if (verb === 'dial') splice(dialLoopback(port), connect(GATE_SOCKET, line('guest', [id])));
  });

  const listeningPorts = watchListeningPorts();
  let reported = line('listening');
  async function reportServers(): Promise<void> {
    const ports = (await listeningPorts()).filter((port) => port !== PROXY_PORT && !mirrors.holds(port));
    const report = line('listening', ports);
    if (report !== reported) control.write((reported = report));
  }
  if (sharesLoopback === 'true') setInterval(() => void reportServers(), POLL_INTERVAL_MS);
}

net
  .createServer({ allowHalfOpen: true, noDelay: true }, (socket) => splice(socket, connect(PROXY_SOCKET)))
  .listen(PROXY_PORT, '127.0.0.1', serve);
