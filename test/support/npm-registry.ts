import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { scratchDir } from './stage.ts';

/** A package's folder, with an index.js. */
export function writePackage(manifest: object, source: string, executables: Record<string, string> = {}) {
  const folder = path.join(scratchDir(), 'package');
  fs.mkdirSync(folder);
  fs.writeFileSync(
    path.join(folder, 'package.json'),
    JSON.stringify({ type: 'module', main: 'index.js', ...manifest }),
  );
  fs.writeFileSync(path.join(folder, 'index.js'), source);
  for (const [name, text] of Object.entries(executables)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, { mode: 0o755 });
  }
  return folder;
}

export function tarballOf(folder: string) {
  execaSync('tar', ['czf', 'package.tgz', 'package'], { cwd: path.dirname(folder) });
  return `${folder}.tgz`;
}

/** An npm registry on loopback. */
export async function startRegistry() {
  const packuments = new Map();
  const tarballs = new Map<string, Buffer>();
  const server = http.createServer(({ url = '' }, response) => {
    const found = tarballs.get(url) ?? JSON.stringify(packuments.get(decodeURIComponent(url.slice(1))));
    response.writeHead(found ? 200 : 404, { 'cache-control': 'no-store' }).end(found ?? '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    /** For npm. */
    env: { npm_config_registry: url, npm_config_fetch_retries: '0' },
    publish(manifest: { name: string; version: string }, source: string, executables = {}) {
      const { name, version } = manifest;
      const bytes = fs.readFileSync(tarballOf(writePackage(manifest, source, executables)));
      const route = `/${name}/-/${path.basename(name)}-${version}.tgz`;
      const dist = { tarball: url + route, integrity: `sha512-${createHash('sha512').update(bytes).digest('base64')}` };
      const versions = { ...packuments.get(name)?.versions, [version]: { ...manifest, dist } };
      tarballs.set(route, bytes);
      packuments.set(name, { name, 'dist-tags': { latest: version }, versions });
    },
  };
}
