// A sandbox has a network of its own with nothing but loopback. A bridge inside carries connections to and from claw
// over two Unix sockets: one that speaks HTTP proxy, and the gate, where each connection opens with one of these lines:
//
//   control         the bridge's first connection, which then carries the lines below
//   host <port>     a command connects to a port of the host's, which the bridge mirrors
//   guest <id>      the answer to `dial`
//
//   claw:   mirror <port>...     listen on these ports     bridge:  mirrored
//   claw:   dial <id> <port>     the host has a visitor    bridge:  listening <port>...

export const GATE_SOCKET = 'gate.sock';
export const PROXY_SOCKET = 'proxy.sock';
/** Inside the sandbox. Below the ports that the system hands out, and not one that servers are known to use. */
export const PROXY_PORT = 23_128;

const LONGEST_LINE = 65_536;

/** Splits a stream into lines of words. Endless lines are cut, since the other side is not trusted. */
export function onLines(stream: NodeJS.ReadableStream, listener: (verb: string, numbers: number[]) => void): void {
  let partial = '';
  stream.on('data', (chunk: Buffer) => {
    const lines = (partial + chunk.toString('latin1')).split('\n');
    partial = (lines.pop() ?? '').slice(-LONGEST_LINE);
    for (const [verb = '', ...words] of lines.map((line) => line.split(' '))) listener(verb, words.map(Number));
  });
}

export function line(verb: string, numbers: Iterable<number> = []): string {
  return `${[verb, ...numbers].join(' ')}\n`;
}

export function isPort(number: number): boolean {
  return Number.isInteger(number) && number > 0 && number < 65_536;
}
