'use strict';

// One file of named records: a JSON index, then the records. A record that is missing or damaged reads as undefined.
const fs = require('node:fs');
const path = require('node:path');
const { crc32 } = require('node:zlib');

const INDEX_BYTES = 32768;
const MAX_PACKS = 24;

function openPack(file) {
  let descriptor;
  let index = {};
  const readAt = (position, length) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, position));
  };
  try {
    // It stays open, so a pack that another claw replaces is still read whole.
    descriptor = fs.openSync(file, 'r');
    index = { ...JSON.parse(readAt(0, INDEX_BYTES).toString('latin1')) };
  } catch {
    // There is no pack yet.
  }

  function read(name) {
    if (!(name in index)) return undefined;
    try {
      const [position, length, sourceLength, checksum] = index[name];
      const bytes = readAt(position, length);
      // V8 does not verify its own checksum, and crashes on damaged data.
      if (recordChecksum(name, sourceLength, bytes) !== checksum) return undefined;
      return { source: bytes.subarray(0, sourceLength), code: bytes.subarray(sourceLength) };
    } catch {
      return undefined;
    }
  }

  return { read, names: () => Object.keys(index) };
}

function writePack(file, records) {
  const index = {};
  let position = INDEX_BYTES;
  const parts = Array.from(records, ([name, { source, code }]) => {
    const bytes = Buffer.concat([source, code]);
    index[name] = [position, bytes.length, source.length, recordChecksum(name, source.length, bytes)];
    position += bytes.length;
    return bytes;
  });
  const head = Buffer.alloc(INDEX_BYTES, ' ');
  head.write(JSON.stringify(index));

  const folder = path.dirname(file);
  const draft = `${file}.${Math.random().toString(36).slice(2)}`;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    fs.writeFileSync(draft, Buffer.concat([head, ...parts]), { mode: 0o600 });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  const files = fs.readdirSync(folder).map((name) => path.join(folder, name));
  const newestFirst = files.sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
  for (const old of newestFirst.slice(MAX_PACKS)) fs.rmSync(old, { recursive: true, force: true });
}

function recordChecksum(name, sourceLength, bytes) {
  return crc32(bytes, crc32(`${name} ${sourceLength}`));
}

module.exports = { openPack, writePack };
