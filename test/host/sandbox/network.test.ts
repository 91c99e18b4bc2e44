import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { networkFailureNotes } from '../../../src/host/sandbox/network/access.ts';
import { openShell, PATIENCE } from '../../support/shell.ts';

async function serve(
  handler = (_request, response) => response.end('from the host'),
  where = { port: 0, host: '127.0.0.1' },
) {
  const seen = [];
  const server = http.createServer((request, response) => (seen.push(request.url), handler(request, response)));
  await once(server.listen(where), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, seen, url: `http://127.0.0.1:${port}` };
}

test("a service on the host's loopback is reached only once the user allows it", async () => {
  const { confined, person } = openShell();
  await confined('true');
  const { url, port, seen } = await serve();
  for (const line of [`curl -fsS ${url}`, `curl -fsS --noproxy '' ${url}`]) {
    const refused = await confined(line);
    expect(refused.exitCode).not.toBe(0);
    expect(refused.notes).toContain(`blocked a connection to localhost:${port}`);
  }
  expect(seen).toEqual([]);
  person.allows = true;
  expect((await confined(`curl -fsS ${url}`)).output).toBe('from the host');
  expect(new Set(person.asked)).toEqual(new Set([`localhost:${port}`]));
});

const isOwnNameLoopback = fs
  .readFileSync('/etc/hosts', 'utf8')
  .split('\n')
  .some((line) => line.startsWith('127.') && line.split(/\s+/).includes(os.hostname()));

test.runIf(isOwnNameLoopback)('an allowed name that leads to this machine is refused with the cause', async () => {
  const { confined, person } = openShell();
  const { port, seen } = await serve();
  person.allows = true;
  const { notes } = await confined(`curl -fsS http://${os.hostname()}:${port}`);
  expect(notes).toContain(
    `allowed but resolved to a loopback address. For a server on this machine, use localhost:${port}`,
  );
  expect(seen).toEqual([]);
});

test("domains are judged by name, and allowed ones go through the user's own proxy", async () => {
  const upstream = await serve();
  const { confined, policy, person } = openShell({ env: { HTTP_PROXY: upstream.url } });
  policy.domains.push('*.allowed.test', 'one-port.test:8080');
  const urls = ['a.allowed.test', 'ONE-PORT.test:8080', 'one-port.test', 'notallowed.test', 'allowed.test.other.test'];
  const { output } = await confined(
    `for u in ${urls.join(' ')}; do curl -so /dev/null -w '%{http_code} ' http://$u/; done`,
  );
  expect(output).toBe('200 200 403 403 403 ');
  expect(person.asked).toEqual(urls.slice(2));
  expect(upstream.seen).toHaveLength(2);
});

test('a dev server is reached by a later command, by a later sandbox and from the host', async () => {
  const { confined, start, read, exists, policy, file, person, write } = openShell();
  write(
    'server.cjs',
    `const server = require('http').createServer((request, response) => request.pipe(response));
     server.listen(0, 'localhost', () => require('fs').writeFileSync('port', String(server.address().port)));`,
  );
  const server = await start('node server.cjs', 'workspace-write');
  await expect.poll(() => exists('port') && read('port'), PATIENCE).toBeTruthy();
  const url = `http://localhost:${read('port')}`;
  const body = 'x'.repeat(3_000_000);
  const visit = () =>
    fetch(url, { method: 'POST', body })
      .then((response) => response.text())
      .then(
        (echo) => echo === body,
        () => false,
      );

  expect((await confined(`curl -sd hello ${url}`)).output).toBe('hello');
  await expect.poll(visit, PATIENCE).toBe(true);
  policy.protectedPaths.push(file('another'));
  expect((await confined(`curl -sd again ${url}`)).output).toBe('again');
  expect(person.asked).toEqual([]);
  await server.stop();
  await expect.poll(visit, PATIENCE).toBe(false);
});

test("the host's Unix sockets are out of reach, and a command's own work", async () => {
  const { confined, home, file } = openShell();
  await confined('true');
  for (const socket of [`${home}/agent.sock`, file('dev.sock')]) {
    const { seen } = await serve(undefined, { path: socket });
    expect((await confined(`curl -s --noproxy '*' --unix-socket ${socket} http://localhost/`)).exitCode).toBe(7);
    expect(seen).toEqual([]);
  }
  const own = `net.createServer((s) => s.end('own')).unref().listen('/tmp/s', () => net.connect('/tmp/s').pipe(process.stdout))`;
  expect((await confined(`node -e "${own}"`)).output).toBe('own');
});

test('npm installs from an allowed registry', async () => {
  const { confined, policy, write, outside, file } = openShell();
  write('source/package/package.json', '{"name":"greeting","version":"1.0.0"}');
  write('source/package/index.js', 'module.exports = "installed";');
  outside('tar -czf greeting.tgz -C source package');
  const registry = await serve((request, response) => {
    if (request.url.endsWith('.tgz')) return response.end(fs.readFileSync(file('greeting.tgz')));
    const version = { name: 'greeting', version: '1.0.0', dist: { tarball: `${registry.url}/greeting.tgz` } };
    response.end(
      JSON.stringify({ name: 'greeting', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } }),
    );
  });
  policy.domains.push(`localhost:${registry.port}`);
  write('package.json', '{}');
  const result = await confined(
    `npm install --silent --no-audit --registry ${registry.url} greeting && node -p 'require("greeting")'`,
  );
  expect(result).toMatchObject({ exitCode: 0, output: 'installed\n' });
});

test('a plugin reaches what it declared, and nobody is asked about the rest', async () => {
  const { startPlugin, person } = openShell();
  const [declared, other] = [await serve(), await serve()];
  async function get(url, domains) {
    const boundary = { writable: [], protectedPaths: [], hiddenPaths: [], domains };
    const fetching = `fetch('${url}').then((response) => response.text()).then(console.log, () => console.log('failed'))`;
    // Like a plugin, it waits for a call, which comes only once the sandbox's network is up.
    const code = `process.stdin.resume().on('end', () => ${fetching})`;
    const child = await startPlugin('node', ['-e', code], boundary);
    child.stdin.end();
    return text(child.stdout);
  }
  const domains = [`127.0.0.1:${declared.port}`];
  expect(await get(declared.url, domains)).toBe('from the host\n');
  await get(other.url, domains);
  await get(other.url, []);
  expect(other.seen).toEqual([]);
  expect(person.asked).toEqual([]);
});

test('the network comes back after a command kills the bridge', async () => {
  const { confined, policy } = openShell();
  const { url } = await serve();
  policy.domains.push('localhost');
  expect((await confined('kill -9 $(ps -o pid= -C claw-bridge)')).exitCode).toBe(0);
  await expect.poll(async () => (await confined(`curl -s ${url}`)).output, PATIENCE).toBe('from the host');
});

test("a host service that has just taken another's place is known to the next command", async () => {
  const { confined, person } = openShell();
  person.allows = true;
  const earlier = http.createServer();
  await once(earlier.listen(0, '127.0.0.1'), 'listening');
  await confined('true');
  await once(earlier.close(), 'close');
  const { url } = await serve();
  expect((await confined(`curl -fsS ${url}`)).output).toBe('from the host');
});

test('killing by port or by name cuts off no other server, and no open connection', async () => {
  const { confined, start, policy, write, exists, read } = openShell();
  const [first, second] = [await serve(), await serve()];
  policy.domains.push('localhost');
  write(
    'greeter.py',
    `import socket
server = socket.create_server(('127.0.0.1', 0))
open('port', 'w').write(str(server.getsockname()[1]))
while True:
    visitor = server.accept()[0]
    visitor.sendall(b'hello ')
    visitor.sendall(visitor.makefile('rb').read())
    visitor.close()`,
  );
  await start('python3 greeter.py', 'workspace-write');
  await expect.poll(() => exists('port') && read('port'), PATIENCE).toBeTruthy();
  const visit = async () => {
    const socket = net.connect({ port: Number(read('port')), host: '127.0.0.1', allowHalfOpen: true });
    return (await once(socket, 'readable'), socket);
  };
  const open = await vi.waitFor(visit, PATIENCE);

  const kills = `kill $(lsof -ti :${first.port}); kill -9 $(lsof -ti :${first.port}); fuser -k ${first.port}/tcp; pkill -9 node; pkill bridge`;
  const { output } = await confined(`{ ${kills}; } 2>/dev/null; curl -s ${first.url} ${second.url}`);
  expect(output).toBe('from the hostfrom the host');
  expect(await text(open.end('before'))).toBe('hello before');
  expect(await text((await visit()).end('after'))).toBe('hello after');
  // Only the server itself has its port, whoever is connected to it.
  const held = await visit();
  expect((await confined(`ps -o comm= $(lsof -ti :${read('port')})`)).output).toBe('python3\n');
  held.destroy();
});

test.each([
  ['Error: listen EADDRINUSE: address already in use :::3000', /^Port 3000 is held/],
  ['Web server failed to start. Port 8080 was already in use.', /^Port 8080 is held/],
  ['  File "server.py", line 3000\nOSError: [Errno 98] Address already in use', /^Ports 3000, 8080 are held/],
  ['listen tcp :4000: bind: address already in use', /^$/],
  ['expected 3000 to be 8080', /^$/],
  ['ssh: Could not resolve hostname example.test: Temporary failure in name resolution', /HTTP proxy/],
])('explains the failure %j', (output, note) => {
  expect(networkFailureNotes(output, [3000, 8080]).join('\n')).toMatch(note);
});

test('a sandbox whose bridge cannot start fails with the cause', async () => {
  const { confined, policy } = openShell();
  policy.hiddenPaths.push(path.resolve(import.meta.dirname, '../../../dist/bundle'));
  await expect(confined('true')).rejects.toThrow(/could not start\. Its network bridge ended\. Error: .*dist\/bundle/);
});

const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

test.skipIf(!has('mvn'))("Java and Maven reach an allowed domain, with the user's own options", async () => {
  const upstream = await serve((request, response) =>
    response.end(
      request.url.endsWith('.pom')
        ? '<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>parent</artifactId><version>1</version><packaging>pom</packaging></project>'
        : 'reached',
    ),
  );
  const JAVA_TOOL_OPTIONS = '-Dmine=kept -Dhttp.proxyHost=elsewhere.test';
  const { confined, policy, person, write } = openShell({ env: { HTTP_PROXY: upstream.url, JAVA_TOOL_OPTIONS } });
  policy.domains.push('allowed.test');
  write(
    'Get.java',
    `class Get { public static void main(String[] urls) throws Exception {
       for (String url : urls) System.out.println(new String(java.net.URI.create(url).toURL().openStream().readAllBytes()) + System.getProperty("mine"));
     } }`,
  );
  const { output } = await confined('java Get.java http://allowed.test/ https://other.test/');
  expect(output).toContain('reachedkept');
  expect(person.asked).toEqual(['other.test']);

  write(
    'pom.xml',
    `<project><modelVersion>4.0.0</modelVersion><artifactId>child</artifactId>
       <parent><groupId>t</groupId><artifactId>parent</artifactId><version>1</version><relativePath/></parent>
       <repositories><repository><id>central</id><url>http://allowed.test/</url></repository></repositories></project>`,
  );
  write('settings.xml', '<settings/>');
  const maven = await confined('MAVEN_OPTS=-Duser.home=$PWD mvn -B -gs settings.xml validate');
  expect(maven.output).toContain('BUILD SUCCESS');
});
