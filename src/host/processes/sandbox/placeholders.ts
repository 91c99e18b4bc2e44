import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../../sdk/errors.ts';
import { PLACEHOLDER_MODE } from '../../../sdk/placeholder.ts';
import { shellQuote } from '../../../sdk/shell-quote.ts';
import type { Keeper } from '../keeper.ts';

const CLAIMS = 'placeholders';
/** Inside the sandbox, this keeps `git clean` and `git stash -u` from tripping over a folder that they cannot remove. */
const IGNORE_FILE =
  "# claw's sandbox holds the place of a protected path here. Nothing of this is in your project.\n*\n";

/** Makes the folder that shows in each placeholder's place. */
export function makePlaceholderContent(runFolder: string): string {
  const folder = path.join(runFolder, 'placeholder');
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, '.gitignore'), IGNORE_FILE);
  return folder;
}

/**
 * Makes the empty folders that absent protected paths are mounted on, and returns how to give them up. Removing one
 * would take the mount from every sandbox, so each sandbox lists those it uses, and the last to end removes them.
 */
export function holdPlaceholders(paths: readonly string[], runFolder: string, keeper: Keeper): () => Promise<void> {
  if (paths.length === 0) return async () => {};
  const claims = path.join(runFolder, CLAIMS);
  const allClaims = `${shellQuote(path.dirname(runFolder))}/*/${CLAIMS}`;
  fs.writeFileSync(claims, `${paths.join('\n')}\n`, { mode: 0o600 });
  const release = keeper.defer(`rm -f ${shellQuote(claims)}
    for held in ${shellQuote(...paths)}; do grep -qsxF -e "$held" ${allClaims} || rmdir "$held"; done`);
  for (const file of paths) {
    try {
      fs.mkdirSync(file, PLACEHOLDER_MODE);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
  return release;
}
