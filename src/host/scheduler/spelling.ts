import path from 'node:path';
import { HAS_LOOKALIKES, lookalikes } from '../../lib/files/lookalikes.ts';
import { resolvePath, statOf } from '../../lib/files/paths.ts';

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
  const [only, another] = lookalikes(name, folder);
  return path.join(folder, only !== undefined && another === undefined ? only : name);
}
