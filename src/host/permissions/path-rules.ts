import path from 'node:path';
import { mainCheckout } from '../../lib/files/git-dirs.ts';
import { spellingsOf } from '../../lib/files/lookalikes.ts';
import { escapeGlob, splitGlob } from '../../lib/files/path-globs.ts';
import { isInside, realPath } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';

/**
 * The absolute globs that a path specifier stands for. A rule that `restricts` takes each meaning that its author
 * may have had in mind, and one that allows takes only the documented one.
 */
export function globsOf(specifier: string, workspace: Workspace, restricts: boolean): string[] {
  // A worktree's ignored secrets lie in the checkout that it was made from.
  const roots = new Set(restricts ? [workspace.root, mainCheckout(workspace.root)] : [workspace.root]);
  return [...new Set([...roots].flatMap((root) => globsFrom(specifier, { ...workspace, root }, restricts)))];
}

function globsFrom(specifier: string, { root, cwd, home }: Workspace, restricts: boolean): string[] {
  const under = (folder: string, pattern: string): string[] => {
    const glob = path.posix.join(escapeGlob(folder), pattern).replace(/(?<=.)(\/\*\*|\/)+$/, '');
    const { base, pattern: rest } = splitGlob(glob);
    // A link that the project holds must not carry an allow rule out of the project.
    if (!restricts && isInside(base, root)) return [glob];
    // The sandbox takes the start of a glob as it is spelled.
    const bases = (restricts ? spellingsOf(base) : [base]).flatMap((each) => [each, realPath(each)]);
    // As a pattern, a name with a space is also found when it appears later, with whichever kind of space.
    const later = restricts && rest === '' ? glob.replace(/ (?=[^/]*$)/, '[ ]') : glob;
    return [
      glob,
      later,
      ...bases.filter((each) => each !== base).map((each) => path.posix.join(escapeGlob(each), rest)),
    ];
  };
  const meanings = (documented: string[], others: () => string[]): string[] =>
    restricts ? [...documented, ...others()] : documented;

  if (specifier.startsWith('//')) return under('/', specifier);
  if (specifier === '~' || specifier.startsWith('~/')) return under(home, specifier.slice(1));
  if (specifier.startsWith('/'))
    return meanings(under(root, specifier), () => [
      ...under(cwd, specifier),
      ...asAbsolute(specifier).flatMap((glob) => under('/', glob)),
    ]);
  // As in .gitignore, a bare name matches at any depth.
  const isName = !/\/./.test(specifier) && !/^\.\.?\/?$/.test(specifier);
  if (isName) return meanings(under(root, `**/${specifier}`), () => under(root, specifier));
  return meanings(under(root, specifier), () => under(cwd, specifier));
}

/** People write `/etc/passwd` for `//etc/passwd`. But `/lib/**` means the project's own, not the system's. */
function asAbsolute(specifier: string): string[] {
  return splitGlob(specifier).base.split('/').length > 2 ? [specifier] : [];
}

/** The specifier that names just this path. */
export function specifierOf(file: string, { root, home }: Workspace): string {
  if (isInside(file, root)) return `/${escapeGlob(path.relative(root, file))}`;
  return isInside(file, home) ? `~/${escapeGlob(path.relative(home, file))}` : `/${escapeGlob(file)}`;
}
