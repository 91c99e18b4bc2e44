import { isUtf8 } from 'node:buffer';

export interface Encoding {
  name: 'utf-8' | 'utf-16le' | 'utf-16be';
  bom: Buffer;
}

const PLAIN: Encoding = { name: 'utf-8', bom: Buffer.alloc(0) };
const DECLARED: Encoding[] = [
  { name: 'utf-8', bom: Buffer.from([0xef, 0xbb, 0xbf]) },
  { name: 'utf-16le', bom: Buffer.from([0xff, 0xfe]) },
  { name: 'utf-16be', bom: Buffer.from([0xfe, 0xff]) },
];

/** In bytes read as Latin-1: a well-formed UTF-8 sequence, or else one stray byte. */
const NON_ASCII =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
/** A stray byte travels in the text as a lone surrogate, which no valid text holds. */
const STRAY_BASE = 0xdc00;
const STRAY = /([\udc80-\udcff])/u;

/** What the byte order mark declares. Nothing is guessed. */
export function encodingOf(bytes: Buffer): Encoding {
  return DECLARED.find(({ bom }) => bom.equals(bytes.subarray(0, bom.length))) ?? PLAIN;
}

export function isBinary(bytes: Buffer): boolean {
  const { name } = encodingOf(bytes);
  const head = bytes.subarray(0, 8192);
  return name === 'utf-8' ? head.includes(0) : bytes.length % 2 === 1 || head.toString('utf16le').includes('\0');
}

/** Text from which `encode` makes the very same bytes. `toWellFormed()` makes it fit to show. */
export function decode(bytes: Buffer, { name, bom }: Encoding = encodingOf(bytes)): string {
  const body = bytes.subarray(bom.length);
  if (name !== 'utf-8') return (name === 'utf-16be' ? Buffer.from(body).swap16() : body).toString('utf16le');
  if (isUtf8(body)) return body.toString();
  return body
    .toString('latin1')
    .replaceAll(NON_ASCII, (run) =>
      run.length === 1 ? String.fromCharCode(STRAY_BASE + run.charCodeAt(0)) : Buffer.from(run, 'latin1').toString(),
    );
}

export function encode(text: string, { name, bom }: Encoding = PLAIN): Buffer {
  if (name !== 'utf-8') {
    const body = Buffer.from(text, 'utf16le');
    return Buffer.concat([bom, name === 'utf-16be' ? body.swap16() : body]);
  }
  const parts = (text.isWellFormed() ? [text] : text.split(STRAY)).map((part, index) =>
    index % 2 === 0 ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - STRAY_BASE),
  );
  return Buffer.concat([bom, ...parts]);
}
