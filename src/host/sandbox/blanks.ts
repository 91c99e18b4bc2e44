// `git diff`, `git add -A` and `git stash` fail on a tracked file that seems changed and cannot be read. So a denied
// file's blank gets the size and time that git has on record, and git takes it for unchanged.
import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';
import { gitDirOf } from '../git/locations.ts';
import { readGit } from '../git/read-git.ts';
import type { Mount } from './mounts.ts';

/** With these, git compares nothing but a file's mode, size and time in seconds. */
export const GIT_SETTINGS = { 'core.checkStat': 'minimal', 'core.trustctime': 'false' };

/** An entry of `git ls-files --stage --debug -z`. */
const INDEX_ENTRY = /^(\d+) \w+ \d\t([^\0]+)\0[^\0]*?mtime: (\d+)[^\0]*?size: (\d+)/gm;

type Blank = Required<Mount>;
type Looks = Pick<fs.Stats, 'mode' | 'size' | 'mtimeMs'>;

export function shapeBlank(source: string, { mode, size, mtimeMs }: Looks): void {
  const seconds = Math.floor(mtimeMs / 1000);
  fs.chmodSync(source, 0o600);
  fs.truncateSync(source, size);
  fs.utimesSync(source, seconds, seconds);
  fs.chmodSync(source, mode & fs.constants.S_IXUSR);
}

/** The returned function brings the blanks in line with git's index. Once it has found none tracked, it does nothing. */
export function followIndex(blanks: Blank[], workspace: Workspace, mayWrite: boolean): () => Promise<void> {
  let tracked = blanks;
  let seenTime: number | undefined;
  return async () => {
    const indexTime = tracked.length > 0 ? statOf(path.join(gitDirOf(workspace.root), 'index'))?.mtimeMs : undefined;
    if (indexTime === undefined || indexTime === seenTime) return;
    seenTime = indexTime;
    let records = await readRecords(tracked, workspace);
    // Git distrusts a record that is as new as the index, as after a clone, and then marks it with a size of 0.
    const isDistrusted = ({ mtimeMs, size }: Looks): boolean => indexTime < mtimeMs + 1000 || size === 0;
    if (mayWrite && records.values().some(isDistrusted)) {
      // As any `git status` would, this renews the records and stages nothing.
      await readGit(workspace, ['-C', workspace.root, 'update-index', '-q', '--ignore-submodules', '--refresh']);
      records = await readRecords(tracked, workspace);
    }
    tracked = [...records.keys()];
    for (const [{ source }, looks] of records) if (statOf(source)) shapeBlank(source, looks);
  };
}

async function readRecords(blanks: Blank[], workspace: Workspace): Promise<Map<Blank, Looks>> {
  const { root } = workspace;
  const byName = new Map(blanks.map((blank) => [path.relative(root, blank.path), blank]));
  const args = ['-C', root, '--literal-pathspecs', 'ls-files', '--stage', '--debug', '-z', '--', ...byName.keys()];
  const records = new Map<Blank, Looks>();
  for (const [, mode = '', name = '', seconds, size] of (await readGit(workspace, args)).stdout.matchAll(INDEX_ENTRY)) {
    const blank = byName.get(name);
    if (blank)
      records.set(blank, { mode: Number.parseInt(mode, 8), size: Number(size), mtimeMs: Number(seconds) * 1000 });
  }
  return records;
}
