import fs from 'node:fs';
import path from 'node:path';
import { resolvePath, statOf } from './paths.ts';

/** A name with none of these has no look-alike. */
const HAS_LOOKALIKES: RegExp = /[^!#-&(-~]/;

/** One spelling for names that differ only in the kind of space or quote, or in the Unicode form of an accent. */
export function plainSpelling(name: string): string {
  if (!/\P{ASCII}/u.test(name)) return name;
  return name
    .normalize()
    .replaceAll(/[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]/g, ' ')
    .replaceAll(/[‘’]/g, "'")
    .replaceAll(/[“”]/g, '"');
}

/** The entries of a folder that look like `name`. */
function lookalikes(name: string, folder: string): string[] {
  if (!HAS_LOOKALIKES.test(name)) return [];
  try {
    const wanted = plainSpelling(name);
    return fs.readdirSync(folder).filter((other) => plainSpelling(other) === wanted);
  } catch {
    // Whoever opens the path reports what is wrong with it.
    return [];
  }
}

/** An absolute path, and each other way in which the disk spells it. */
export function spellingsOf(file: string): string[] {
  if (!HAS_LOOKALIKES.test(file)) return [file];
  const name = path.basename(file);
  return spellingsOf(path.dirname(file)).flatMap((folder) =>
    Array.from(new Set([name, ...lookalikes(name, folder)]), (each) => path.join(folder, each)),
  );
}

/**
 * A path as the disk spells it. Models and people write a plain space for the narrow one in a screenshot's name,
 * a straight quote for a curly one, and an accent in either of its Unicode forms.
 */
export function pathOnDisk(written: string, place: { cwd: string; home: string }): string {
  if (!HAS_LOOKALIKES.test(written)) return written;
  const file = resolvePath(written, place);
  const found = onDisk(file);
  return found === file ? written : found;
}

function onDisk(file: string): string {
  if (statOf(file) !== undefined || path.dirname(file) === file) return file;
  const [folder, name] = [onDisk(path.dirname(file)), path.basename(file)];
  const [only, another] = lookalikes(name, folder);
  return path.join(folder, only !== undefined && another === undefined ? only : name);
}
