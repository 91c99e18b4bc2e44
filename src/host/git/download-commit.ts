import fs from 'node:fs';
import type { Workspace } from '../../sdk/index.ts';
import { gitIn } from './checkout-git.ts';

export interface GitSource {
  url: string;
  /** A branch, a tag or a whole hash. By default, the one that the server names. */
  ref?: string;
  /** It comes before `ref`. */
  commit?: string;
}

/** Puts the files of one commit in a new folder, with no `.git` and no submodules, and resolves to that commit. */
export async function downloadCommit(source: GitSource, folder: string, workspace: Workspace): Promise<string> {
  const { url, ref = 'HEAD', commit } = source;
  fs.mkdirSync(folder, { recursive: true });
  // Inside a git hook, these would point git at the person's own repository.
  const unset = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const git = gitIn({ ...workspace, cwd: folder, env: { ...workspace.env, ...unset, GIT_TERMINAL_PROMPT: '0' } });
  const fetch = (...args: string[]): Promise<string> => git('fetch', '--quiet', '--no-tags', ...args);
  const removeGitDir = (): void => fs.rmSync(`${folder}/.git`, { recursive: true, force: true });
  await git('init', '--quiet', '--template=');
  await fetch('--depth=1', '--', url, commit ?? ref).catch(async () => {
    // Some servers give no shallow history, or no commit by its hash. And git fetches only between repositories of one hash.
    const isSha256 = /^[\da-f]{64}/.test(await git('ls-remote', '--heads', '--tags', '--', url));
    removeGitDir();
    await git('init', '--quiet', '--template=', `--object-format=${isSha256 ? 'sha256' : 'sha1'}`);
    await fetch('--', url, commit === undefined ? ref : '+refs/heads/*:refs/remotes/origin/*');
  });
  const found = await git('rev-parse', '--verify', '--quiet', `${commit ?? 'FETCH_HEAD'}^{commit}`).catch((error) => {
    throw new Error(`the repository has no commit ${commit ?? ref}.`, { cause: error });
  });
  // The files must be the same on every machine.
  await git('-c', 'core.autocrlf=false', '-c', 'core.eol=lf', 'checkout', '--quiet', '--detach', found);
  removeGitDir();
  return found;
}
