import fs from 'node:fs';
import path from 'node:path';
import { lazy } from '../../lib/async/lazy.ts';

/** It also takes a mask whose tag was miscopied or left out, which must not reach a file either. */
export const MASK: RegExp = /\[claw-masked:[\w.-]{1,200}(?::\w{0,20})?\]/g;

export const MASK_NOTE =
  'A [claw-masked:NAME:tag] stands for a secret. The real value is in place, and programs get it. ' +
  'Copy a mask as it is when you edit or rewrite its file, and in commands use the variable.';

const TAG_CHARS = 8;
const KEY_FILE = 'mask-key';

export function firstMaskIn(text: string): string | undefined {
  return text.match(MASK)?.[0];
}

/** What tells one masked value from another. The name is only for the reader. */
export function tagOf(mask: string): string | undefined {
  return mask.slice(0, -1).split(':')[2];
}

/** A value has the same tag in every session. The tag is keyed, so that a guessed password cannot be checked against it. */
export function createMasker(stateDir: string): (value: string, name: string) => string {
  const key = lazy(() => loadKey(path.join(stateDir, KEY_FILE)));
  return (value, name) => {
    const digest = process
      .getBuiltinModule('crypto')
      .createHmac('sha256', key())
      .update(value.toWellFormed())
      .digest('hex');
    return `[claw-masked:${name.replaceAll(/[^\w.-]/g, '_').slice(0, 200)}:${digest.slice(0, TAG_CHARS)}]`;
  };
}

function loadKey(file: string): Buffer {
  const fresh = process.getBuiltinModule('crypto').randomBytes(32);
  if (!fs.existsSync(file)) save(file, fresh);
  try {
    const saved = fs.readFileSync(file);
    return saved.length === fresh.length ? saved : fresh;
  } catch {
    // The masks then hold for this session, and an older one is refused until its file is read again.
    return fresh;
  }
}

/** By a link, so that of two sessions the first wins, and neither sees half a key. */
function save(file: string, key: Buffer): void {
  const draft = `${file}.${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, key, { mode: 0o600 });
    try {
      fs.linkSync(draft, file);
    } finally {
      fs.rmSync(draft);
    }
  } catch {
    // Reading it shows whether there is one.
  }
}
