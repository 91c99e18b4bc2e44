import fs from 'node:fs';
import path from 'node:path';
import type { Workspace } from '../../../sdk/index.ts';
import { isInside, statOf } from '../../../sdk/paths.ts';
import { readGit } from '../read-git.ts';
import { entriesOf } from './folders.ts';

/** What `git init`, `git clone` and naming an author put in a config. None of it runs a program. */
const INERT_GIT_KEY =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)|extensions\.(objectformat|refstorage)|user\.(name|email)|(commit|tag)\.gpgsign|remote\..*\.(url|fetch|tagopt|promisor|partialclonefilter)|submodule\.(active|.*\.(url|active))|branch\..*\.(remote|merge))$/;

/** A link's target, or whether anything else is there. */
function stateOf(file: string): string | boolean {
  try {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    return stats?.isSymbolicLink() ? fs.readlinkSync(file) : stats !== undefined;
  } catch {
    return false;
  }
}

export function setAsideNote(file: string, aside: string): string {
  return `${file} is protected, so what was put there is now ${path.basename(aside)}.`;
}

/** Renamed rather than removed, since it may be something that the user saved just then. */
function setAside(file: string): string {
  const aside = [`${file}.blocked`, `${file}.${Date.now()}.blocked`].find((name) => !stateOf(name)) ?? file;
  try {
    // A command may have locked the folder to keep the file there.
    const { mode } = fs.statSync(path.dirname(file));
    if (!(mode & 0o200)) fs.chmodSync(path.dirname(file), mode | 0o200);
    fs.renameSync(file, aside);
    return setAsideNote(file, aside);
  } catch {
    return `${file} is protected, but something was put there and could not be moved away. Tell the user.`;
  }
}

function withParents(file: string): string[] {
  return file === '/' ? [] : [file, ...withParents(path.dirname(file))];
}

/** A path as it is to stay: absent, or a link to a certain target. */
export interface Watched {
  file: string;
  was: string | false;
}

/** What no mount can guard, as it is now: paths that must stay absent, and the links on the way to protected ones. */
export function toWatch(absent: readonly string[], linked: readonly string[], writable: readonly string[]): Watched[] {
  const isWritable = (file: string): boolean => writable.some((folder) => isInside(file, folder));
  return [
    ...absent
      .filter(isWritable)
      .filter((file) => !stateOf(file))
      .map((file) => ({ file, was: false as const })),
    ...[...new Set(linked.flatMap(withParents))].filter(isWritable).flatMap((file) => {
      const was = stateOf(file);
      return typeof was === 'string' ? [{ file, was }] : [];
    }),
  ];
}

/** Undoes what has changed, and says what it did. */
export function undoStrays(watched: readonly Watched[]): string[] {
  return watched.flatMap(({ file, was }) => {
    const now = stateOf(file);
    if (now === was) return [];
    const notes = now ? [setAside(file)] : [];
    if (was === false || stateOf(file) || !statOf(path.dirname(file))) return notes;
    fs.symlinkSync(was, file);
    return [...notes, `The link ${file} is protected, and was put back.`];
  });
}

/** A command may make a repository in a project that had none, but not one that runs programs. */
export async function disarmNewRepository(workspace: Workspace): Promise<string[]> {
  const gitDir = path.join(workspace.root, '.git');
  if (!stateOf(gitDir)) return [];
  if (!fs.lstatSync(gitDir).isDirectory()) return [setAside(gitDir)];
  const [hooks, config] = [path.join(gitDir, 'hooks'), path.join(gitDir, 'config')];
  const listed = await readGit(workspace, ['-C', '/', 'config', '--file', config, '--name-only', '--list']);
  const isInert = listed.exitCode === 0 && listed.stdout.split('\n').every((key) => !key || INERT_GIT_KEY.test(key));
  const strays = [
    ...(stateOf(hooks) === true
      ? entriesOf(hooks)
          .filter(({ name }) => !name.endsWith('.sample'))
          .map(({ name }) => path.join(hooks, name))
      : [hooks]),
    ...(isInert && stateOf(config) === true ? [] : [config]),
    path.join(gitDir, 'commondir'),
  ];
  return strays.filter(stateOf).map(setAside);
}
