// claw's own records and caches. They are parsed before they are saved, so a checksum is enough when they are read.
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';

const FORMAT_VERSION = 1;

const headerFor = (json: string): string => `claw ${FORMAT_VERSION} ${crc32(json)}\n`;

/** Undefined if the file is missing, damaged or of another version. */
export function readSealed(file: string): unknown {
  try {
    const text = fs.readFileSync(file, 'utf8');
    const json = text.slice(text.indexOf('\n') + 1);
    return text.startsWith(headerFor(json)) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

export function writeSealed(file: string, value: unknown): void {
  const json = JSON.stringify(value);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, headerFor(json) + json, { mode: 0o600 });
}
