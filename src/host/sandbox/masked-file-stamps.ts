// `git diff`, `git add -A` and `git stash` fail on a tracked file that seems changed and cannot be read. So the empty file
// that masks a denied one gets the size and time that git has on record, and git takes it for unchanged. A denied folder
// gets such a file for each that git tracks in it.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gitDirOf } from '../../lib/files/git-dirs.ts';
import { isInside, statOf } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';
import { readGit } from '../git/read-git.ts';
import type { Mount } from './mounts.ts';

/** With these, git compares nothing but a file's mode, size and time in seconds. */
export const GIT_SETTINGS = { 'core.checkStat': 'minimal', 'core.trustctime': 'false' };

/** An entry of `git ls-files --stage --debug -z`. */
const INDEX_ENTRY = /^(\d+) \w+ \d\t([^\0]+)\0[^\0]*?mtime: (\d+)[^\0]*?size: (\d+)\s+flags: (\w+)/gm;
/** In those flags: a sparse checkout has left the file out. */
const SKIP_WORKTREE = 0x4000_0000;
const SUBMODULE = 0o160_000;
/** Git can look up a name in such a folder, and nobody can list it. */
const UNLISTED = 0o311;
/** The clock that stamps files is a little behind the real one. */
const CLOCK_LAG_MS = 20;

type MaskedFileMount = Required<Mount>;
type FileStamp = Pick<fs.Stats, 'mode' | 'size' | 'mtimeMs'>;

interface IndexRecord extends FileStamp {
  mount: MaskedFileMount;
  /** The file that stands for this one. */
  source: string;
}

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
  const stamped = new Map<string, string>();
  return async () => {
    const indexTime = tracked.length > 0 ? statOf(path.join(gitDirOf(workspace.root), 'index'))?.mtimeMs : undefined;
    if (indexTime === undefined || indexTime === seenTime) return;
    seenTime = indexTime;
    let records = await readRecords(tracked, workspace);
    // Git distrusts a record that is as new as the index, as after a clone, and then marks it with a size of 0.
    const isDistrusted = ({ mtimeMs, size }: FileStamp): boolean => indexTime < mtimeMs + 1000 || size === 0;
    if (mayWrite && records.some(isDistrusted)) {
      await untilOlderThanNow(records);
      // As any `git status` would, this renews the records and stages nothing.
      await readGit(workspace, ['-C', workspace.root, 'update-index', '-q', '--ignore-submodules', '--refresh']);
      records = await readRecords(tracked, workspace);
    }
    tracked = [...new Set(records.map(({ mount }) => mount))];
    for (const record of records) {
      const stamp = `${record.mode} ${record.size} ${record.mtimeMs}`;
      if (stamped.get(record.source) !== stamp) applyRecord(record);
      stamped.set(record.source, stamp);
    }
  };
}

/** An index that is written in the same second as a file would be distrusted again. */
async function untilOlderThanNow(records: IndexRecord[]): Promise<void> {
  const now = Date.now();
  const waits = records.map(({ mtimeMs }) => (mtimeMs <= now ? mtimeMs + 1000 + CLOCK_LAG_MS - now : 0));
  const longest = waits.reduce((most, wait) => Math.max(most, wait), 0);
  if (longest > 0) await sleep(longest);
}

function applyRecord(record: IndexRecord): void {
  try {
    if (record.source === record.mount.source) stampMaskedFile(record.source, record);
    else createInFolder(record);
  } catch {
    // The sandbox has ended, or git will name the file that it cannot read.
  }
}

function createInFolder(record: IndexRecord): void {
  const { mount, source, mode, size, mtimeMs } = record;
  const type = mode & fs.constants.S_IFMT;
  fs.chmodSync(mount.source, UNLISTED);
  fs.mkdirSync(type === SUBMODULE ? source : path.dirname(source), { recursive: true, mode: UNLISTED });
  if (type === SUBMODULE) return;
  fs.rmSync(source, { force: true });
  if (type === fs.constants.S_IFLNK) {
    fs.symlinkSync('x'.repeat(size), source);
    fs.lutimesSync(source, mtimeMs / 1000, mtimeMs / 1000);
  } else {
    fs.writeFileSync(source, '');
    stampMaskedFile(source, record);
  }
}

async function readRecords(masked: MaskedFileMount[], workspace: Workspace): Promise<IndexRecord[]> {
  const { root } = workspace;
  const names = masked.map((mount) => path.relative(root, mount.path));
  const args = ['-C', root, '--literal-pathspecs', 'ls-files', '--stage', '--debug', '-z', '--', ...names];
  const entries = [...(await readGit(workspace, args)).stdout.matchAll(INDEX_ENTRY)];
  return entries.flatMap(([, mode = '', name = '', seconds, size, flags = '']) => {
    // A command can write the index, so a name counts by where it leads.
    const file = path.join(root, name);
    const mount = masked.find((other) => isInside(file, other.path));
    if (mount === undefined || (Number.parseInt(flags, 16) & SKIP_WORKTREE) !== 0) return [];
    const source = path.join(mount.source, path.relative(mount.path, file));
    return { mount, source, mode: Number.parseInt(mode, 8), size: Number(size), mtimeMs: Number(seconds) * 1000 };
  });
}
