// Reads and edits the content of a git config file.
import fs from 'node:fs';
import type { ExecResult, Workspace } from '../../sdk/index.ts';
import { runPath } from '../processes/run-folder.ts';
import { readGit } from './read-git.ts';

export type GitSetting = [key: string, value: string];

/** Git's own parser reads and edits a copy, since a command could swap the file or hold its lock. */
export async function withConfigCopy<T>(
  workspace: Workspace,
  bytes: Buffer,
  use: (config: (...args: string[]) => Promise<ExecResult>, copy: string) => Promise<T>,
): Promise<T> {
  const copy = runPath(workspace);
  fs.writeFileSync(copy, bytes, { mode: 0o600 });
  try {
    return await use((...args) => readGit(workspace, ['-C', '/', 'config', '--file', copy, ...args]), copy);
  } finally {
    fs.rmSync(copy, { force: true });
  }
}

/** In the file's order. Undefined if git cannot parse it. */
export async function parseConfig(workspace: Workspace, bytes: Buffer): Promise<GitSetting[] | undefined> {
  const { exitCode, stdout } = await withConfigCopy(workspace, bytes, (config) => config('--list', '-z'));
  const entries = stdout.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g);
  return exitCode === 0 ? Array.from(entries, ([, key = '', value = 'true']): GitSetting => [key, value]) : undefined;
}
