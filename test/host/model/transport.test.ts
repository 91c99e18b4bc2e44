import fs from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import zlib from 'node:zlib';
import { execaSync } from 'execa';
import { describe, expect, it } from 'vitest';
import { scratchDir } from '../../support/stage.ts';
import { clientWith, replyEvents, sendEvents, serve, sse } from './support.ts';

const hello = (response) => sendEvents(response, replyEvents('hi'));
const textFrom = async (baseUrl, env = {}) =>
  (await clientWith({ env, settings: { baseUrl, maxRetries: 0 } }).ask()).reply.content[0].text;

async function serveTls() {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(scratchDir(), name));
  const options =
    '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execaSync('openssl', ['req', ...options.split(' '), '-keyout', key, '-out', cert]);
  const { port } = await serve(hello, https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }));
  return { url: `https://127.0.0.1:${port}`, port, cert };
}

it.each([
  ['gzip', zlib.createGzip],
  ['br', zlib.createBrotliCompress],
])('reads a %s stream as it comes', async (encoding, createEncoder) => {
  const encoder = createEncoder();
  const events = replyEvents('hi');
  const { url } = await serve((response) => {
    encoder.pipe(response.writeHead(200, { 'content-encoding': encoding }));
    encoder.write(sse(events.slice(0, 3)));
    encoder.flush();
  });
  const stream = clientWith({ settings: { baseUrl: url } }).stream();
  expect((await stream.next()).value).toEqual({ type: 'text_delta', text: 'hi' });
  encoder.end(sse(events.slice(3)));
  expect(await Array.fromAsync(stream)).toMatchObject([{ type: 'reply' }]);
});

it('trusts a private certificate only when told to', async () => {
  const { url, cert } = await serveTls();
  await expect(textFrom(url)).rejects.toThrow(/self-signed.*NODE_EXTRA_CA_CERTS/);
  expect(await textFrom(url, { NODE_EXTRA_CA_CERTS: cert })).toBe('hi');
});

it('goes on unseen when the server has closed an idle connection', async () => {
  const seen = new Set();
  const { url } = await serve((response, { socket }) =>
    seen.size < seen.add(socket).size ? hello(response) : socket.destroy(),
  );
  const { ask } = clientWith({ settings: { baseUrl: url } });
  for (let turn = 0; turn < 4; turn++) expect((await ask()).retries).toEqual([]);
});

describe('a proxy', () => {
  it('carries plain HTTP, but for the hosts in NO_PROXY', async () => {
    const [proxy, server] = await Promise.all([serve(hello), serve(hello)]);
    await textFrom(server.url, { http_proxy: `127.0.0.1:${proxy.port}` });
    expect(proxy.requests.map(({ url }) => url)).toEqual([`${server.url}/v1/messages`]);
    await textFrom(server.url, { HTTP_PROXY: proxy.url, NO_PROXY: 'example.com, 127.0.0.1' });
    expect(proxy.requests).toHaveLength(1);
    expect(server.requests).toHaveLength(1);
  });

  it('tunnels HTTPS, with its own password', async () => {
    const [proxy, server] = await Promise.all([serve(hello), serveTls()]);
    const tunnels = [];
    proxy.server.on('connect', ({ url, headers }, socket) => {
      tunnels.push([url, headers['proxy-authorization']]);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, net.connect(server.port, '127.0.0.1'), socket, () => {});
    });
    const env = { HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${proxy.port}`, NODE_EXTRA_CA_CERTS: server.cert };
    expect(await textFrom(server.url, env)).toBe('hi');
    expect(tunnels).toEqual([[`127.0.0.1:${server.port}`, `Basic ${btoa('me:p@ss')}`]]);
  });

  it('that refuses a tunnel is named without its password', async () => {
    const [proxy, server] = await Promise.all([serve(hello), serveTls()]);
    proxy.server.on('connect', (_, socket) => socket.end('HTTP/1.1 407 Who are you\r\n\r\n'));
    const error = await textFrom(server.url, { HTTPS_PROXY: `http://me:hunter2@127.0.0.1:${proxy.port}` }).catch(
      String,
    );
    expect(error).toContain('407');
    expect(error).not.toContain('hunter2');
  });

  it('that never answers does not hold up an abort', async () => {
    const [proxy, server] = await Promise.all([serve(hello), serveTls()]);
    const controller = new AbortController();
    const tunnel = Promise.withResolvers();
    proxy.server.on('connect', (_, socket) => (tunnel.resolve(socket.resume()), controller.abort('stop')));
    const { ask, client } = clientWith({ env: { HTTPS_PROXY: proxy.url }, settings: { baseUrl: server.url } });
    await expect(ask({}, controller.signal)).rejects.toBe('stop');
    client.close();
    const socket = await tunnel.promise;
    await expect.poll(() => socket.readableEnded).toBe(true);
    socket.destroy();
  });

  it('of another kind is refused, not bypassed', async () => {
    const server = await serve(hello);
    await expect(textFrom(server.url, { HTTP_PROXY: 'socks5://127.0.0.1:1' })).rejects.toThrow('HTTP_PROXY must name');
    expect(server.requests).toEqual([]);
  });
});
