import zlib from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { isPrivateAddress } from '../../../../src/plugins/core-tools/web/addresses.ts';
import { download, MAX_BYTES } from '../../../../src/plugins/core-tools/web/download.ts';
import { present } from '../../../../src/plugins/core-tools/web/present.ts';
import { serve } from '../../../host/model/support.ts';

const fetchPage = async (url, authorize = async () => true, signal = new AbortController().signal) =>
  present(await download(url, { authorize, signal }, {}), undefined);
const redirectTo = (location) => (response) => response.writeHead(302, { location }).end();

async function shown(body, headers = {}, status = 200) {
  const { url } = await serve((response) => response.writeHead(status, headers).end(body));
  return { url, ...(await fetchPage(`${url}/docs/page`)) };
}

describe('content', () => {
  it('is Markdown for a web page, with whole links and without scripts', async () => {
    const html = `<script>secret()</script><h1>Title</h1><p>See <a href="../a_b">this</a><pre><code>a &lt; b</code></pre>
      <table><tr><th>k<tr><td>v</table><img alt=x src="data:image/png;base64,AAAA">`;
    const { url, content } = await shown(zlib.gzipSync(html), {
      'content-type': 'text/html',
      'content-encoding': 'gzip',
    });
    for (const part of ['# Title', `[this](${url}/a_b)`, '```\na < b\n```', '| v |']) expect(content).toContain(part);
    expect(content).not.toMatch(/secret|AAAA/);
  });

  it("resolves links against the page's base", async () => {
    const { url, content } = await shown('<!doctype html><BASE href="/v2/"><a href="guide">Guide</a>');
    expect(content).toContain(`[Guide](${url}/v2/guide)`);
  });

  it.each([
    [Buffer.from('caf\xe9', 'latin1'), 'text/plain; charset="ISO-8859-1"'],
    [Buffer.from('<meta charset=windows-1252><p>caf\xe9', 'latin1'), 'text/html'],
    [Buffer.from('\uFEFFcafé', 'utf16le'), 'text/plain'],
    ['café', 'text/plain; charset=nonsense'],
  ])('is decoded as it declares: case %#', async (body, type) => {
    expect((await shown(body, { 'content-type': type })).content).toMatch(/\n\ncafé$/);
  });

  it('is left alone when it is not HTML, and left out when it is binary', async () => {
    expect((await shown('{"a":"<b>"}', { 'content-type': 'application/json' })).content).toContain('{"a":"<b>"}');
    expect((await shown(Buffer.from([80, 75, 0, 0]))).content).toContain('binary data');
  });

  it('is not misled by a quoted <meta> tag, or by a charset on binary data', async () => {
    const source = `page = '<meta charset="latin1">café'`;
    expect((await shown(source, { 'content-type': 'text/plain' })).content).toContain(source);
    const zip = await shown(Buffer.from([80, 75, 0, 0]), { 'content-type': 'application/zip; charset=utf-8' });
    expect(zip.content).toContain('binary data');
  });

  it('comes after very long headers', async () => {
    expect((await shown('Found', { 'content-security-policy': 'a'.repeat(60_000) })).content).toContain('Found');
  });

  it('is an image block for an image', async () => {
    const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
    expect((await shown(Buffer.from(png, 'base64'))).content).toMatchObject([{ type: 'text' }, { type: 'image' }]);
  });

  it('comes with an error status', async () => {
    expect(await shown('No such page', {}, 404)).toMatchObject({
      isError: true,
      content: expect.stringMatching(/404.*No such/s),
    });
  });

  it('is cut at the limit, counted after decompression', async () => {
    const { content } = await shown(zlib.gzipSync(Buffer.alloc(MAX_BYTES * 3, 'a')), { 'content-encoding': 'gzip' });
    expect(content.slice(0, 200)).toContain('only the first 10 MB');
    expect(content.length).toBeLessThan(MAX_BYTES + 200);
  });
});

describe('approval', () => {
  it('is asked before a private address is touched, by name or by number', async () => {
    const { port, requests } = await serve((response) => response.end('inside'));
    for (const host of ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]']) {
      const authorize = vi.fn(async () => false);
      await expect(fetchPage(`http://${host}:${port}/`, authorize)).rejects.toThrow('not approved');
      expect(authorize).toHaveBeenCalledExactlyOnceWith(expect.anything(), expect.stringContaining('private address'));
    }
    expect(requests).toEqual([]);
  });

  it('covers redirects within the host, and no other', async () => {
    const other = await serve((response) => response.end('other'));
    const target = `http://localhost:${other.port}/x`;
    const first = await serve((response, { url }) => redirectTo(url === '/' ? '/next' : target)(response));
    const authorize = vi.fn(async ({ url }) => url !== target);
    await expect(fetchPage(first.url, authorize)).rejects.toThrow(`redirects to ${target}`);
    expect(authorize.mock.calls.map(([{ url }]) => url)).toEqual([`${first.url}/`, target]);
    expect(other.requests).toEqual([]);
    expect((await fetchPage(first.url)).content).toMatch(/^http:\/\/localhost.*other$/s);
  });

  it.each([
    '10.1.2.3',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.0.1',
    '100.64.0.1',
    '0.0.0.0',
    '224.0.0.1',
    '::',
    '::1',
    '::a00:1',
    'fe80::1%eth0',
    'fd00::1',
    '::ffff:10.0.0.1',
    '64:ff9b::a00:1',
    '2002:a00:1::',
  ])('treats %s as private', (address) => expect(isPrivateAddress(address)).toBe(true));

  it.each(['93.184.216.34', '172.32.0.1', '2606:4700::1', '64:ff9b::5db8:d822'])('treats %s as public', (address) => {
    expect(isPrivateAddress(address)).toBe(false);
  });
});

it('refuses other schemes, also after a redirect, and endless redirects', async () => {
  await expect(fetchPage('file:///notes.txt')).rejects.toThrow('not a URL that starts with http');
  await expect(fetchPage((await serve(redirectTo('file:///notes.txt'))).url)).rejects.toThrow('redirects to file:');
  await expect(fetchPage((await serve(redirectTo('/again'))).url)).rejects.toThrow('more than 10 times');
});

it('stops in the middle of a body when cancelled', async () => {
  const controller = new AbortController();
  const { url } = await serve((response) => response.write('start', () => controller.abort('stop')));
  await expect(fetchPage(url, undefined, controller.signal)).rejects.toBe('stop');
});
