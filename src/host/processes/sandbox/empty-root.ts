// Programs that start a project want an empty folder, and placeholders are in their way. Such a command gets an empty
// folder in the root's place. What it made there is moved in once its sandbox has ended, so nothing is left unguarded.
import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../../sdk/paths.ts';
import { isPlaceholder } from '../../../sdk/placeholder.ts';
import { shellQuote } from '../../../sdk/shell-quote.ts';
import { runRoot } from '../run-folder.ts';
import type { EnclosureRequest } from './contract.ts';
import { entriesOf } from './folders.ts';
import type { Mount } from './mounts.ts';
import { setAsideNote } from './strays.ts';

/** As in `git clone <url> .` and `npm create vite .`. No protection rests on this guess. */
const STARTS_PROJECT_HERE = /\b(clone|create|degit|init|new)\b[^\n;&|]{0,500}\s\.\/?(?![^\s;&|)])/;

/** Whether a command starts a project in a root that, but for placeholders and `.git`, is empty. */
export function needsEmptyRoot(command: string, root: string): boolean {
  const isNothing = (entry: fs.Dirent): boolean =>
    (entry.name === '.git' && entry.isDirectory()) || isPlaceholder(path.join(root, entry.name));
  return process.platform === 'linux' && STARTS_PROJECT_HERE.test(command) && entriesOf(root).every(isNothing);
}

/** The mounts with an empty folder as the root. The keeper does the move, so that it also follows a kill. */
export function withEmptyRoot(mounts: readonly Mount[], { workspace, keeper, onEnd, note }: EnclosureRequest): Mount[] {
  const { root } = workspace;
  const held = mounts.filter((mount) => mount.access === 'placeholder' && path.dirname(mount.path) === root);
  const heldNames = held.map((mount) => path.basename(mount.path));
  const folder = fs.mkdtempSync(path.join(runRoot(workspace), 'new-project-'));
  // An empty `.git` is only what the project's own was mounted on.
  const moveIn = keeper.defer(`cd ${shellQuote(folder)} || exit
    rmdir .git
    for name in * .[!.]* ..?*; do
      target=$name
      for held in ${shellQuote(...heldNames)}; do [ "$name" != "$held" ] || target=$name.blocked; done
      mv -nT -- "$name" ${shellQuote(root)}/"$target"
    done
    rmdir ${shellQuote(folder)}`);
  onEnd(async () => {
    const blocked = entriesOf(folder).filter(({ name }) => heldNames.includes(name));
    await moveIn();
    for (const { name } of blocked) note(setAsideNote(path.join(root, name), `${name}.blocked`));
    if (statOf(folder)) note(`Some files could not be moved into the project, and are in ${folder}. Tell the user.`);
  });
  return mounts
    .filter((mount) => !held.includes(mount))
    .map((mount) => (mount.path === root ? { ...mount, source: folder } : mount));
}
