import fs from 'node:fs';

/** A row of the kernel's table whose state is "listening", on a loopback address or on all of them. */
const LISTENER = /^ *\d+: (?:0+|0100007F|0+01000000|0+FFFF00000100007F):([0-9A-F]{4}) \S+ 0A /gm;
const CONNECTION = /^ *\d+: \S+ \S+ 0[^A] /m;
const PAGE_BYTES = 4096;
/** One server may have taken another's place, which leaves the counts as they were. */
const MAX_AGE_MS = 3000;

function readCounters(name: string): string {
  return fs.existsSync(`/proc/net/${name}`) ? fs.readFileSync(`/proc/net/${name}`, 'latin1') : '';
}

function socketsInUse(version: '' | '6'): number {
  return Number(/^TCP6?: inuse (\d+)/m.exec(readCounters(`sockstat${version}`))?.[1] ?? 0);
}

/** Even an empty table takes milliseconds to read. Its listeners come first, and a busy machine has thousands more rows. */
async function readListeners(version: '' | '6'): Promise<string> {
  if (socketsInUse(version) === 0) return '';
  const table = await fs.promises.open(`/proc/net/tcp${version}`);
  try {
    for (let rows = ''; ;) {
      const { buffer, bytesRead } = await table.read(Buffer.allocUnsafe(PAGE_BYTES));
      rows += buffer.toString('latin1', 0, bytesRead);
      if (bytesRead === 0 || CONNECTION.test(rows)) return rows;
    }
  } finally {
    await table.close();
  }
}

export async function listeningPorts(): Promise<number[]> {
  const rows = (await Promise.all([readListeners(''), readListeners('6')]).catch(() => [])).join('\n');
  const ports = new Set(Array.from(rows.matchAll(LISTENER), ([, port = '']) => Number.parseInt(port, 16)));
  return [...ports].toSorted((a, b) => a - b);
}

/**
 * For polling: the returned function gives the ports only when the counts of sockets suggest a change.
 * While there are no more sockets than the `known` ones, it gives none of them, and reads no table.
 */
export function watchListeningPorts(): (known?: number) => Promise<number[] | undefined> {
  let last = { counts: '', at: 0 };
  return async (known = 0) => {
    const inUse = socketsInUse('') + socketsInUse('6');
    const connected = inUse > known && /^Tcp:(?: -?\d+){8} (\d+)/m.exec(readCounters('snmp'))?.[1];
    const [counts, at] = [`${inUse} ${known} ${connected}`, performance.now()];
    if (last.counts === counts && at - last.at < MAX_AGE_MS) return undefined;
    last = { counts, at };
    return inUse === known ? [] : listeningPorts();
  };
}
