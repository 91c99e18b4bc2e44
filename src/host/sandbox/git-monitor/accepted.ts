// What a git folder held before a command took it away, or what the person has put back, may return without a question.
// The record is on disk, since another session's monitor must honour it too.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../../lib/files/disk.ts';
import { statOf } from '../../../lib/files/paths.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { GitItem } from './items.ts';

const KEPT_MS = 86_400_000;

const folderOf = ({ stateDir }: Workspace): string => path.join(stateDir, 'accepted-in-git');
const isRecent = (marker: string): boolean => Date.now() - (statOf(marker)?.mtimeMs ?? 0) < KEPT_MS;

/** A hook may come back under another name, and a setting under that of a renamed remote or branch. */
function markerOf(workspace: Workspace, { file, state }: GitItem): string {
  const content =
    state.kind === 'setting' ? { ...state, key: state.key.replace(/^(remote|branch)\..*\./s, '$1.') } : state;
  const place = file.replace(/^(.*\/hooks)\/[^/]+$/s, '$1');
  return path.join(
    folderOf(workspace),
    hash('sha256', place + JSON.stringify(content, Object.keys(content).toSorted())),
  );
}

export function accept(workspace: Workspace, items: GitItem[]): void {
  const folder = folderOf(workspace);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of namesIn(folder))
    if (!isRecent(`${folder}/${name}`)) fs.rmSync(`${folder}/${name}`, { force: true });
  for (const item of items) fs.writeFileSync(markerOf(workspace, item), '');
}

export function isAccepted(workspace: Workspace, item: GitItem): boolean {
  return isRecent(markerOf(workspace, item));
}
