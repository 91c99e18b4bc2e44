import fs from 'node:fs';

/** A row of the kernel's table whose state is "listening", on a loopback address or on all of them. */
const LISTENER = /^ *\d+: (?:0+|0100007F|0+01000000|0+FFFF00000100007F):([0-9A-F]{4}) \S+ 0A /gm;
/** One server may have taken another's place, which leaves the counts as they were. */
const MAX_AGE_MS = 1500;

export async function listeningPorts(): Promise<number[]> {
  const read = (table: string): Promise<string> => fs.promises.readFile(`/proc/net/${table}`, 'latin1').catch(() => '');
  const rows = (await Promise.all([read('tcp'), read('tcp6')])).join('');
  const ports = new Set(Array.from(rows.matchAll(LISTENER), ([, port = '']) => Number.parseInt(port, 16)));
  return [...ports].toSorted((a, b) => a - b);
}

/** How many TCP sockets there are, and how many of them are connected. */
function socketCounts(): string {
  const read = (name: string): string => (fs.existsSync(name) ? fs.readFileSync(name, 'latin1') : '');
  const inUse = (read('/proc/net/sockstat') + read('/proc/net/sockstat6')).match(/^TCP6?: inuse \d+/gm);
  return [inUse, /^Tcp:(?: -?\d+){8} (\d+)/m.exec(read('/proc/net/snmp'))?.[1]].join();
}

/** The tables take milliseconds to read on a large machine, so the returned function first looks at the counts. */
export function watchListeningPorts(): () => Promise<number[]> {
  let last: { counts: string; at: number; ports: Promise<number[]> } | undefined;
  return () => {
    const [counts, at] = [socketCounts(), performance.now()];
    if (last?.counts !== counts || at - last.at > MAX_AGE_MS) last = { counts, at, ports: listeningPorts() };
    return last.ports;
  };
}
