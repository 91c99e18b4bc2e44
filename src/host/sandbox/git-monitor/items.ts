// The parts of a git folder that decide what git runs: settings, hooks and `commondir`.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { entriesIn, linkStatOf, permits, readBytes } from '../../../lib/files/disk.ts';
import { randomId } from '../../../lib/random-id.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { parseConfig, withConfigCopy } from '../../git/config.ts';

const { R_OK, W_OK, X_OK } = fs.constants;
/** A larger hook is a built program, of which claw keeps no copy. */
const MAX_COPIED_BYTES = 20_000_000;
const MAX_EDIT_ATTEMPTS = 20;

export const itemSchema = z.object({
  /** Stays the same when the git folder is moved. */
  id: z.string(),
  file: z.string(),
  state: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('setting'), key: z.string(), values: z.array(z.string()) }),
    z.object({ kind: z.literal('file'), base64: z.string(), executable: z.boolean() }),
    z.object({ kind: z.literal('link'), target: z.string() }),
    z.object({ kind: z.literal('other'), stamp: z.string() }),
  ]),
});
export type GitItem = z.infer<typeof itemSchema>;
type ItemState = GitItem['state'];

function stateOf(file: string): ItemState | undefined {
  const stats = linkStatOf(file);
  if (!stats || stats.isDirectory()) return undefined;
  if (stats.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(file) };
  return stats.isFile() && stats.size <= MAX_COPIED_BYTES && permits(R_OK, file)
    ? { kind: 'file', base64: readBytes(file).toString('base64'), executable: (stats.mode & 0o111) !== 0 }
    : { kind: 'other', stamp: `${stats.ino} ${stats.ctimeMs}` };
}

/** The settings of a config file, an item for each key. Undefined if it is no config, or git cannot parse it. */
export async function settingsIn(workspace: Workspace, { id, file, state }: GitItem): Promise<GitItem[] | undefined> {
  if (state.kind !== 'file' || !/\nconfig(\.worktree)?$/.test(id)) return undefined;
  const settings = await parseConfig(workspace, Buffer.from(state.base64, 'base64'));
  if (!settings) return undefined;
  return [...Map.groupBy(settings, ([key]) => key)].map(([key, entries]) => {
    const values = entries.map(([, value]) => value);
    return { id: `${id}\n${key}`, file, state: { kind: 'setting', key, values } };
  });
}

/** A command may have locked a folder, to keep what it put there from being found or removed. */
function unlock(folder: string, access: number): void {
  if (!permits(access, folder)) fs.chmodSync(folder, fs.statSync(folder).mode | 0o700);
}

function hooksAt(file: string): string[] {
  if (!linkStatOf(file)?.isDirectory()) return file.endsWith('.sample') ? [] : [file];
  unlock(file, R_OK | X_OK);
  return entriesIn(file).flatMap(({ name }) => hooksAt(path.join(file, name)));
}

/** An item for each file. */
export function listItems(gitDir: string): GitItem[] {
  const folderId = linkStatOf(gitDir)?.ino;
  const files = ['config', 'config.worktree', 'commondir'].map((name) => `${gitDir}/${name}`);
  return [...files, ...hooksAt(`${gitDir}/hooks`)].flatMap((file) => {
    const state = stateOf(file);
    return state ? { id: `${folderId}\n${encodeURI(path.relative(gitDir, file))}`, file, state } : [];
  });
}

/** Gives an item another state, or with none, removes it. */
export async function changeItem(workspace: Workspace, item: GitItem, state: ItemState | undefined): Promise<void> {
  const { file } = item;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  unlock(path.dirname(file), W_OK | X_OK);
  if (item.state.kind === 'setting')
    return editSetting(workspace, file, item.state.key, state?.kind === 'setting' ? state.values : []);
  fs.rmSync(file, { force: true });
  if (state?.kind === 'link') fs.symlinkSync(state.target, file);
  if (state?.kind === 'file') writeNew(file, Buffer.from(state.base64, 'base64'), state.executable ? 0o777 : 0o666);
}

function writeNew(file: string, bytes: Buffer, mode: number): void {
  fs.writeFileSync(file, bytes, { flag: 'wx', mode });
}

/** It takes no lock, which would make a `git config` fail, and starts again if one got in between. */
async function editSetting(workspace: Workspace, file: string, key: string, values: string[]): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const before = readBytes(file);
    const after = await withConfigCopy(workspace, before, async (config, copy) => {
      await config('--unset-all', '--', key);
      for (const value of values) await config('--add', '--', key, value);
      return readBytes(copy);
    });
    if (attempt === MAX_EDIT_ATTEMPTS || (!linkStatOf(`${file}.lock`) && readBytes(file).equals(before))) {
      const edited = `${file}.${randomId()}`;
      writeNew(edited, after, fs.statSync(file).mode & 0o777);
      return fs.renameSync(edited, file);
    }
    await sleep(10);
  }
}
