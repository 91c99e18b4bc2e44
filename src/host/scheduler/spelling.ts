import fs from 'node:fs';
import path from 'node:path';
import { resolvePath, statOf } from '../../sdk/paths.ts';

/** A name with none of these has no look-alike. */
const HAS_LOOKALIKES = /[^!#-&(-~]/;

/**
 * A path as the disk spells it. Models and people write a plain space for the narrow one in a screenshot's name,
 * a straight quote for a curly one, and an accent in either of its Unicode forms.
 */
export function respelled(written: string, place: { cwd: string; home: string }): string {
  if (!HAS_LOOKALIKES.test(written)) return written;
  const file = resolvePath(written, place);
  const found = onDisk(file);
  return found === file ? written : found;
}

function onDisk(file: string): string {
  if (statOf(file) !== undefined || path.dirname(file) === file) return file;
  const [folder, name] = [onDisk(path.dirname(file)), path.basename(file)];
  const [only, another] = HAS_LOOKALIKES.test(name) ? lookalikes(name, folder) : [];
  return path.join(folder, only !== undefined && another === undefined ? only : name);
}

function lookalikes(name: string, folder: string): string[] {
  try {
    const wanted = plain(name);
    return fs.readdirSync(folder).filter((other) => plain(other) === wanted);
  } catch {
    // The tool reports what is wrong with the path.
    return [];
  }
}

function plain(name: string): string {
  return name
    .normalize()
    .replaceAll(/\p{Zs}/gu, ' ')
    .replaceAll(/[‘’]/g, "'")
    .replaceAll(/[“”]/g, '"');
}
