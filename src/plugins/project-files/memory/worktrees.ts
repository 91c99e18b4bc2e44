import path from 'node:path';
import { mainCheckout } from '../../../lib/files/git-dirs.ts';
import { foldersDownTo, isInside, realPath, statOf } from '../../../lib/files/paths.ts';

/** The checkout that holds the project, if the project is a worktree inside the one that it was made from. */
export function enclosingCheckout(root: string): string | undefined {
  const main = mainCheckout(root);
  // A bare repository has no index, and the files beside it are nobody's copy.
  const isCheckout = main !== root && statOf(path.join(main, '.git/index')) !== undefined;
  return isCheckout && isInside(root, realPath(main)) ? realPath(main) : undefined;
}

/** The worktree of the project's own repository that lies in the project and holds this folder. */
export function nestedWorktreeOf(folder: string, root: string): string | undefined {
  return foldersDownTo(folder).findLast(
    (other) =>
      other !== root &&
      isInside(other, root) &&
      statOf(path.join(other, '.git'))?.isFile() &&
      realPath(mainCheckout(other)) === realPath(mainCheckout(root)),
  );
}
