import path from 'node:path';
import type { Host } from '../../sdk/index.ts';

/** What git prints, or undefined if it fails. */
export async function tryGit(host: Host, ...args: string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await host.readGit(args);
  return exitCode === 0 ? stdout.trimEnd() : undefined;
}

export async function git(host: Host, ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr, failure, truncated } = await host.readGit(['-c', 'core.quotePath=false', ...args]);
  if (truncated) return `${stdout}\n[The rest is too long to show.]`;
  if (exitCode !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim() || failure}`);
  return stdout;
}

/** The top folder of the repository. It throws outside one. */
export async function repositoryRoot(host: Host): Promise<string> {
  const { exitCode, stdout, stderr, failure } = await host.readGit(['rev-parse', '--show-toplevel']);
  if (exitCode === 0) return stdout.replace(/\n$/, '');
  if (stderr.includes('not a git repository')) throw new Error('This is not a git repository. Run "git init" first.');
  throw new Error(`git could not read this folder: ${stderr.trim() || failure}`);
}

/** HEAD, or the empty tree in a repository that has no commits yet. */
export async function lastCommit(host: Host): Promise<string> {
  const head = await tryGit(host, 'rev-parse', '--verify', '--quiet', 'HEAD');
  return head ?? (await git(host, 'hash-object', '-t', 'tree', '/dev/null')).trim();
}

/** Paths from the top of the repository. */
export async function untrackedFiles(host: Host, pathspec = ':/'): Promise<string[]> {
  return fileList(await git(host, 'ls-files', '-z', '--others', '--exclude-standard', '--full-name', '--', pathspec));
}

export interface Changes {
  files: string[];
  /** Without the files that the permission rules hide. */
  patch: string;
}

export async function changesIn(host: Host, revisions: string[], pathspec = ':/'): Promise<Changes> {
  const root = await repositoryRoot(host);
  const diff = ['diff', '--no-color', '--no-relative', ...revisions];
  const files = fileList(await git(host, ...diff, '--name-only', '--no-renames', '-z', '--', pathspec));
  const hidden = files.filter((file) => host.permissions.isHidden(path.join(root, file)));
  const excluded = hidden.map((file) => `:(top,literal,exclude)${file}`);
  return { files, patch: await git(host, ...diff, '--src-prefix=a/', '--dst-prefix=b/', '--', pathspec, ...excluded) };
}

function fileList(output: string): string[] {
  return output.split('\0').filter((name) => name !== '');
}
