import path from 'node:path';
import { shortPath } from '../../lib/files/paths.ts';
import type { WatchedFileChange, Workspace } from '../../sdk/index.ts';

const MAX_PHRASES = 8;
/** More files than this, changed alike in one folder, are counted, so that they cannot crowd out the others. */
const MAX_NAMED_IN_FOLDER = 4;

/** As in `.envrc was changed, 17 files in .husky/_/ were created`. */
export function listChanges(changes: WatchedFileChange[], workspace: Workspace): string {
  const groups = Map.groupBy(changes, (one) => `${one.change} ${path.dirname(one.path)}`);
  const phrases = [...groups.values()].flatMap((alike) => {
    const [first] = alike;
    if (!first || alike.length <= MAX_NAMED_IN_FOLDER)
      return alike.map((one) => ({ text: `${shortPath(one.path, workspace)} was ${one.change}`, files: 1 }));
    const folder = shortPath(path.dirname(first.path), workspace);
    return { text: `${alike.length} files in ${folder}/ were ${first.change}`, files: alike.length };
  });
  const named = phrases.slice(0, MAX_PHRASES).map(({ text }) => text);
  const rest = phrases.slice(MAX_PHRASES).reduce((sum, { files }) => sum + files, 0);
  return named.join(', ') + (rest > 0 ? ` and ${rest} more changed` : '');
}
