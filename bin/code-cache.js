'use strict';

// Loads the bundle's chunks with a V8 code cache. The cache is saved after a run, so that it also holds the
// functions that were compiled lazily. A stale or damaged one is only ever slow.
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');
const { crc32 } = require('node:zlib');

const bundleDir = path.join(__dirname, '../dist/bundle');
const modules = new Map();
const unsaved = new Map();
let cacheDir;
let profile = 'main';

function readCache(file) {
  try {
    const bytes = fs.readFileSync(file);
    // V8 does not verify the checksum, and crashes on damaged data.
    return bytes.readUInt32LE(0) === crc32(bytes.subarray(4)) ? bytes.subarray(4) : undefined;
  } catch {
    return undefined;
  }
}

function requireFromChunk(id) {
  return id.startsWith('./') ? loadChunk(id.slice(2)) : require(id.startsWith('../') ? path.join(bundleDir, id) : id);
}
requireFromChunk.resolve = require.resolve;

function loadChunk(name) {
  if (modules.has(name)) return modules.get(name).exports;
  const filename = path.join(bundleDir, name);
  // A chunk's name holds a hash of its content, of which V8 checks only the length.
  const cacheFile = cacheDir && path.join(cacheDir, `${name}.${profile}`);
  const cachedData = cacheFile && readCache(cacheFile);
  const source = `(function(exports,require,module,__filename,__dirname){${fs.readFileSync(filename, 'utf8')}\n})`;
  const script = new vm.Script(source, { filename, cachedData });
  if (cacheFile && (!cachedData || script.cachedDataRejected)) unsaved.set(cacheFile, script);
  const module = { exports: {} };
  modules.set(name, module);
  script.runInThisContext()(module.exports, requireFromChunk, module, filename, bundleDir);
  return module.exports;
}

/** Saves what had no cache. It runs at exit, and a worker, which gets no exit event when stopped, calls it earlier. */
function save() {
  try {
    if (unsaved.size > 0) fs.mkdirSync(cacheDir, { recursive: true, mode: 0o700 });
    for (const [file, script] of unsaved) {
      const data = script.createCachedData();
      const checksum = Buffer.alloc(4);
      checksum.writeUInt32LE(crc32(data));
      fs.writeFileSync(file, Buffer.concat([checksum, data]), { mode: 0o600 });
    }
  } catch {
    // A read-only or full disk costs only speed.
  }
  unsaved.clear();
}

/** Loads an entry's chunk. Entries run different functions of the chunks that they share, so each has its own caches. */
function loadEntry(entry, chunk) {
  if (modules.size === 0) {
    const { CLAW_CONFIG_HOME, HOME } = process.env;
    const stateDir = CLAW_CONFIG_HOME || (HOME && path.join(HOME, '.claw'));
    cacheDir = stateDir && path.resolve(stateDir, 'cache/code', `${process.version}-${process.arch}`);
    profile = entry;
    process.once('exit', save);
  }
  return loadChunk(chunk);
}

module.exports = { loadEntry, save };
