'use strict';

// Loads the bundle's chunks from a pack that holds each one's source with V8's code for it. The pack is written after
// a run, so that it includes the functions that were compiled lazily. A stale or damaged one is only ever slow.
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');
const { openPack, writePack } = require('./cache-pack.js');

/** V8 discards code that has not run for a while, so a long session does not leave the saving to its end. */
const SAVE_AFTER_MS = 3000;

const bundleDir = path.join(__dirname, '../dist/bundle');
const chunks = new Map();
let packFile;
let pack;
let saveTimer;

function requireFromChunk(id) {
  if (id.startsWith('./lazy-')) return new Proxy({}, { get: (_target, name) => loadChunk(id.slice(2))[name] });
  if (id.startsWith('./')) return loadChunk(id.slice(2));
  return process.getBuiltinModule(id) ?? require(id.startsWith('../') ? path.join(bundleDir, id) : id);
}
requireFromChunk.resolve = require.resolve;

function loadChunk(name) {
  if (chunks.has(name)) return chunks.get(name).module.exports;
  const filename = `${bundleDir}/${name}`;
  const cached = pack?.read(name);
  const script = new vm.Script((cached?.source ?? sourceOf(name)).toString(), { filename, cachedData: cached?.code });
  if (pack && (!cached || script.cachedDataRejected)) saveTimer ??= setTimeout(save, SAVE_AFTER_MS).unref();
  const module = { exports: {} };
  chunks.set(name, { module, script });
  script.runInThisContext()(module.exports, requireFromChunk, module, filename, bundleDir);
  return module.exports;
}

function sourceOf(name) {
  const source = fs.readFileSync(path.join(bundleDir, name), 'utf8');
  return Buffer.from(`(function(exports,require,module,__filename,__dirname){${source}\n})`);
}

/** Writes the pack again if a chunk was missing from it. A worker, which gets no exit event, calls it itself. */
function save() {
  if (saveTimer === undefined) return;
  clearTimeout(saveTimer);
  saveTimer = undefined;
  try {
    const records = new Map(
      pack
        .names()
        .map((name) => [name, pack.read(name)])
        .filter(([, record]) => record),
    );
    for (const [name, { script }] of chunks) {
      const code = script.createCachedData();
      const isRicher = script.cachedDataRejected !== false || code.length > (records.get(name)?.code.length ?? 0);
      if (isRicher) records.set(name, { source: records.get(name)?.source ?? sourceOf(name), code });
    }
    writePack(packFile, records);
  } catch {
    // A read-only or full disk costs only speed.
  }
}

/** Loads an entry's chunk. Entries run different functions of the chunks that they share, so each has its own pack. */
function loadEntry(entry, chunk, buildId) {
  const { CLAW_CONFIG_HOME, HOME } = process.env;
  const stateDir = CLAW_CONFIG_HOME || (HOME && path.join(HOME, '.claw'));
  if (chunks.size === 0 && stateDir && path.isAbsolute(stateDir)) {
    packFile = path.join(stateDir, 'cache/code', `${entry}-${buildId}-${process.version}-${process.arch}`);
    pack = openPack(packFile);
    process.once('exit', save);
  }
  return loadChunk(chunk);
}

module.exports = { loadEntry, save };
