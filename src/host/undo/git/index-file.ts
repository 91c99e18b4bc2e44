// Reads and writes git's index, for the times when there is no repository to run git in. See gitformat-index(5).
import { hash } from 'node:crypto';

export interface IndexEntry {
  /** Its bytes as Latin-1, which sorts as git does. */
  name: string;
  /** The mode, id and flags: all that tells of content, without the file times that any `git status` refreshes. */
  staged: string;
  /** All of its fields but the name. */
  fields: Buffer;
}

export interface GitIndex {
  entries: IndexEntry[];
  /** False for a split or sparse index, whose entries alone do not make it whole. */
  isPlain: boolean;
  idBytes: number;
}

const HEADER_BYTES = 12;
const [MODE_AT, ID_AT] = [24, 40];
const EXTENDED = 0x4000;
const ALGORITHMS = new Map([
  [20, 'sha1'],
  [32, 'sha256'],
]);

/** Undefined if it is not an index. No bytes are an index with no entries. */
export function parseIndex(bytes: Buffer): GitIndex | undefined {
  if (bytes.length === 0) return { entries: [], isPlain: true, idBytes: 0 };
  if (bytes.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  // Only the config says how long an id is, but the wrong length does not parse.
  for (const idBytes of ALGORITHMS.keys()) {
    try {
      return parseWith(bytes, idBytes);
    } catch {
      continue;
    }
  }
  return undefined;
}

function parseWith(bytes: Buffer, idBytes: number): GitIndex {
  const isCompressed = bytes.readUInt32BE(4) === 4;
  const entries: IndexEntry[] = [];
  let at = HEADER_BYTES;
  let name = '';
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const flags = bytes.readUInt16BE(at + ID_AT + idBytes);
    const fields = bytes.subarray(at, at + ID_AT + idBytes + (flags & EXTENDED ? 4 : 2));
    const [dropped, start] = isCompressed ? readVarint(bytes, at + fields.length) : [name.length, at + fields.length];
    const end = bytes.indexOf(0, start);
    name = name.slice(0, name.length - dropped) + bytes.toString('latin1', start, end);
    if (end === -1 || Math.min(name.length, 0xfff) !== (flags & 0xfff)) throw new RangeError('Not an entry.');
    entries.push({
      name,
      fields,
      staged: fields.toString('latin1', MODE_AT, MODE_AT + 4) + fields.toString('latin1', ID_AT),
    });
    at = isCompressed ? end + 1 : at + padded(end - at);
  }
  let isPlain = true;
  for (; at < bytes.length - idBytes; at += 8 + bytes.readUInt32BE(at + 4)) {
    // An extension whose name is in lower case cannot be left out.
    if (/[a-z]/.test(bytes.toString('latin1', at, at + 1))) isPlain = false;
  }
  if (at !== bytes.length - idBytes) throw new RangeError('Not an index.');
  return { entries, isPlain, idBytes };
}

function readVarint(bytes: Buffer, start: number): [value: number, end: number] {
  let value = -1;
  for (let at = start; ; at++) {
    const byte = bytes.readUInt8(at);
    value = (value + 1) * 128 + (byte & 127);
    if (byte < 128) return [value, at + 1];
  }
}

/** An entry ends with one to eight zeros. */
function padded(length: number): number {
  return (length + 8) & ~7;
}

/** `entries` are in git's order. */
export function formatIndex(entries: IndexEntry[], idBytes: number): Buffer {
  const header = Buffer.from('DIRC'.padEnd(HEADER_BYTES, '\0'));
  header.writeUInt32BE(entries.some(({ fields }) => fields.length > ID_AT + idBytes + 2) ? 3 : 2, 4);
  header.writeUInt32BE(entries.length, 8);
  const records = entries.map(({ name, fields }) =>
    Buffer.concat([fields, Buffer.from(name, 'latin1')], padded(fields.length + name.length)),
  );
  const body = Buffer.concat([header, ...records]);
  return Buffer.concat([body, hash(ALGORITHMS.get(idBytes) ?? 'sha1', body, 'buffer')]);
}

export function stagedId({ fields }: IndexEntry, idBytes: number): string {
  return fields.toString('hex', ID_AT, ID_AT + idBytes);
}

export function stagesTheSame(a: Buffer, b: Buffer): boolean {
  const [one, other] = [parseIndex(a), parseIndex(b)];
  if (!one?.isPlain || !other?.isPlain) return a.equals(b);
  const isShared = ({ name, staged }: IndexEntry, at: number): boolean =>
    other.entries[at]?.name === name && other.entries[at].staged === staged;
  return one.entries.length === other.entries.length && one.entries.every(isShared);
}
