// `git diff`, `git add -A` and `git stash` fail on a tracked file that seems changed and cannot be read. So the empty file
// that masks a denied one gets the size and time that git has on record, and git takes it for unchanged.
import fs from 'node:fs';
import path from 'node:path';
import { gitDirOf } from '../../lib/files/git-dirs.ts';
import { statOf } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';
import { readGit } from '../git/read-git.ts';
import type { Mount } from './mounts.ts';

/** With these, git compares nothing but a file's mode, size and time in seconds. */
export const GIT_SETTINGS = { 'core.checkStat': 'minimal', 'core.trustctime': 'false' };

/** An entry of `git ls-files --stage --debug -z`. */
const INDEX_ENTRY = /^(\d+) \w+ \d\t([^\0]+)\0[^\0]*?mtime: (\d+)[^\0]*?size: (\d+)/gm;

type MaskedFileMount = Required<Mount>;
type FileStamp = Pick<fs.Stats, 'mode' | 'size' | 'mtimeMs'>;

export function stampMaskedFile(source: string, { mode, size, mtimeMs }: FileStamp): void {
  const seconds = Math.floor(mtimeMs / 1000);
  fs.chmodSync(source, 0o600);
  fs.truncateSync(source, size);
  fs.utimesSync(source, seconds, seconds);
  fs.chmodSync(source, mode & fs.constants.S_IXUSR);
}

/** The returned function brings the masked files in line with git's index. Once it has found none tracked, it does nothing. */
export function followIndex(masked: MaskedFileMount[], workspace: Workspace, mayWrite: boolean): () => Promise<void> {
  let tracked = masked;
  let seenTime: number | undefined;
  return async () => {
    const indexTime = tracked.length > 0 ? statOf(path.join(gitDirOf(workspace.root), 'index'))?.mtimeMs : undefined;
    if (indexTime === undefined || indexTime === seenTime) return;
    seenTime = indexTime;
    let records = await readRecords(tracked, workspace);
    // Git distrusts a record that is as new as the index, as after a clone, and then marks it with a size of 0.
    const isDistrusted = ({ mtimeMs, size }: FileStamp): boolean => indexTime < mtimeMs + 1000 || size === 0;
    if (mayWrite && records.values().some(isDistrusted)) {
      // As any `git status` would, this renews the records and stages nothing.
      await readGit(workspace, ['-C', workspace.root, 'update-index', '-q', '--ignore-submodules', '--refresh']);
      records = await readRecords(tracked, workspace);
    }
    tracked = [...records.keys()];
    for (const [{ source }, stamp] of records) if (statOf(source)) stampMaskedFile(source, stamp);
  };
}

async function readRecords(masked: MaskedFileMount[], workspace: Workspace): Promise<Map<MaskedFileMount, FileStamp>> {
  const { root } = workspace;
  const byName = new Map(masked.map((mount) => [path.relative(root, mount.path), mount]));
  const args = ['-C', root, '--literal-pathspecs', 'ls-files', '--stage', '--debug', '-z', '--', ...byName.keys()];
  const records = new Map<MaskedFileMount, FileStamp>();
  for (const [, mode = '', name = '', seconds, size] of (await readGit(workspace, args)).stdout.matchAll(INDEX_ENTRY)) {
    const mount = byName.get(name);
    if (mount)
      records.set(mount, { mode: Number.parseInt(mode, 8), size: Number(size), mtimeMs: Number(seconds) * 1000 });
  }
  return records;
}
