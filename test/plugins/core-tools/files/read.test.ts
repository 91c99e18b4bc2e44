import { execFileSync } from 'node:child_process';
import { PhotonImage } from '@silvia-odwyer/photon-node';
import { imageSize } from 'image-size';
import { expect, test } from 'vitest';
import { openFileTools, pdfOf } from '../../../support/file-tools.ts';

const picture = (width, height) => new PhotonImage(new Uint8Array(width * height * 4).fill(200), width, height);

test.each([
  ['LF', 'é\n\nb\n'],
  ['CRLF and a BOM', '\ufeffé\r\n\r\nb'],
  ['UTF-16', Buffer.from('\ufeffé\r\n\r\nb\r\n', 'utf16le').swap16()],
])('numbers the lines of a file with %s', async (_name, content) => {
  const tools = openFileTools();
  tools.put('a', content);
  expect(await tools.read('~/project/a')).toBe('1\té\n2\t\n3\tb');
});

test('shows lines that end in a carriage return alone', async () => {
  const tools = openFileTools();
  tools.put('a', 'one\rtwo\r');
  expect(await tools.read('a')).toBe('1\tone\n2\ttwo');
});

test('pages through a file of several chunks', async () => {
  const tools = openFileTools();
  tools.put('a', Array.from({ length: 200_000 }, (_, index) => `줄 ${index + 1}\n`).join(''));
  expect(await tools.read('a')).toMatch(/\n2000\t줄 2000\n.*offset 2001/);
  expect(await tools.read('a', { offset: 199_999, limit: 2 })).toBe('199999\t줄 199999\n200000\t줄 200000');
  expect(await tools.read('a', { offset: 200_001 })).toContain('last line is 200000');
});

test('cuts a long line between characters, and shows more of it alone', async () => {
  const tools = openFileTools();
  tools.put('a', `x${'😀'.repeat(5000)}\nnext\n`);
  expect(await tools.read('a')).toMatch(/^1\tx(😀){499}… \[.*20001 bytes.*\n2\tnext$/u);
  expect(await tools.read('a', { limit: 1 })).toContain('😀'.repeat(5000));
});

test('explains what is not a text file', async () => {
  const tools = openFileTools();
  tools.put('empty', '');
  tools.put('sub/program', '\x7fELF\0\0');
  tools.put('page.png', '<html>');
  execFileSync('mkfifo', [tools.file('pipe')]);
  tools.context.hiddenPaths = [tools.file('page.*')];
  expect(await tools.read('empty')).toContain('is empty');
  expect(await tools.read('sub/program')).toContain('binary file of 6 bytes');
  expect(await tools.read('page.png')).toContain('holds text');
  expect(await tools.read('.')).toBe('. is a folder.\n1\tempty\n2\tpipe\n3\tsub/');
  await expect(tools.read('pipe')).rejects.toThrow('is a pipe');
  await expect(tools.read('sub/progam')).rejects.toThrow('Did you mean sub/program?');
  await expect(tools.read('page.pnh')).rejects.not.toThrow('page.png');
});

test('sends an image as the type that it is, scaled down if it is large', async () => {
  const tools = openFileTools();
  tools.put('small.png', picture(8, 8).get_bytes_jpeg(80));
  tools.put('wide', picture(4000, 10).get_bytes_webp());
  expect((await tools.read('small.png'))[0].source.media_type).toBe('image/jpeg');
  const [{ source }] = await tools.read('wide');
  expect(imageSize(Buffer.from(source.data, 'base64'))).toMatchObject({ width: 2000, height: 5, type: 'png' });
});

test('refuses a damaged image and an enormous one, and still reads the next', async () => {
  const tools = openFileTools();
  const png = Buffer.from(picture(64, 64).get_bytes());
  tools.put('good.png', png);
  tools.put('cut.png', png.subarray(0, 60));
  png.writeUInt32BE(2_000_000, 16);
  tools.put('huge.png', png);
  await expect(tools.read('cut.png')).rejects.toThrow('damaged');
  await expect(tools.read('huge.png')).rejects.toThrow('megapixels');
  expect((await tools.read('good.png'))[0].type).toBe('image');
});

test('sends a short PDF whole, a long one as text, and a damaged one not at all', async () => {
  const tools = openFileTools();
  tools.put('short.pdf', pdfOf(['hello']));
  tools.put('long.pdf', pdfOf(Array.from({ length: 120 }, (_, index) => `text ${index + 1}`)));
  tools.put('bad.pdf', '%PDF-1.4\nnothing\n%%EOF');
  expect((await tools.read('short.pdf'))[0].type).toBe('document');
  expect(await tools.read('long.pdf')).toContain('page 120 of 120 ---\n240\ttext 120');
  await expect(tools.read('bad.pdf')).rejects.toThrow('damaged');
});
