// Files that a sandbox sees in a changed form, so that everyday tools work beside what is hidden from them.
import fs from 'node:fs';
import path from 'node:path';
import { permits } from '../../lib/files/disk.ts';
import { commonGitDir } from '../../lib/files/git-dirs.ts';
import { escapeGlob } from '../../lib/files/path-globs.ts';
import { isInside, realPath, statOf } from '../../lib/files/paths.ts';
import { randomId } from '../../lib/random-id.ts';
import type { Workspace } from '../../sdk/index.ts';
import { gitConfigVariables, type Environment } from '../processes/environment.ts';
import { GIT_SETTINGS, stampMaskedFile } from './masked-file-stamps.ts';
import type { Mount } from './mounts.ts';

/** `${NAME}` in a secret's place is no secret: npm takes the value from the environment. */
const NPM_SECRET = /^[^=]*(auth|token|password|key|otp)[^=/]*=(?!\s*"?\$\{\w+\??\}"?\s*$)/i;
const NPM_SETTING = /^[^#;=]+=/;

/** The mounts with the substitutes in place, and the variables that those need. */
export function withSubstitutes(
  mounts: readonly Mount[],
  workspace: Workspace,
  runFolder: string,
): { mounts: Mount[]; masked: Required<Mount>[]; env: Environment } {
  const hidden = mounts.filter(({ access }) => access === 'hidden').map((mount) => mount.path);
  const inProject = hidden.filter((file) => isInside(file, workspace.root));
  const masked = inProject.flatMap(
    (file) => maskedFile(file, runFolder) ?? maskedFolder(file, mounts, runFolder) ?? [],
  );
  const substitutes = [
    ...masked,
    inProject.length > 0 ? gitExclusions(hidden, workspace, runFolder) : undefined,
    publicNpmrc(hidden, workspace, runFolder),
  ].filter((substitute) => substitute !== undefined);
  // A map keeps each path where it first stood, and so parents first.
  const byPath = new Map([...mounts, ...substitutes].map((mount) => [mount.path, mount]));
  return {
    mounts: [...byPath.values()],
    masked,
    env: masked.length > 0 ? gitConfigVariables(GIT_SETTINGS, workspace.env) : {},
  };
}

/** `~/.npmrc` holds tokens, but also the registry that an install needs. */
export function publicNpmrc(hidden: readonly string[], { home }: Workspace, runFolder: string): Mount | undefined {
  const file = realPath(path.join(home, '.npmrc'));
  if (!hidden.includes(file) || !isReadableFile(file)) return undefined;
  const settings = fs
    .readFileSync(file, 'utf8')
    .split(/[\r\n]/)
    .filter((line) => NPM_SETTING.test(line) && !NPM_SECRET.test(line))
    .map((line) => line.replace(/(?<=\/\/)[^/\s]+@/, ''));
  return substitute(file, `${settings.join('\n')}\n`, runFolder);
}

/** `git add -A` and `git stash -u` fail on a file that they cannot read, so git is told to ignore the hidden ones. */
function gitExclusions(hidden: readonly string[], { root }: Workspace, runFolder: string): Mount | undefined {
  const file = path.join(commonGitDir(root), 'info/exclude');
  // A command may have put a link to a hidden file there.
  if (realPath(file) !== file || !isReadableFile(file) || hidden.some((other) => isInside(file, other)))
    return undefined;
  const patterns = hidden
    .filter((other) => isInside(other, root))
    .map((other) => `/${escapeGlob(path.relative(root, other))}`);
  return substitute(file, [fs.readFileSync(file, 'utf8'), ...patterns, ''].join('\n'), runFolder);
}

function maskedFile(file: string, runFolder: string): Required<Mount> | undefined {
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  const mount = substitute(file, '', runFolder);
  stampMaskedFile(mount.source, stats);
  return mount;
}

/** It stays locked unless git tracks files in it. One that has other mounts in it needs a folder that bubblewrap can fill. */
function maskedFolder(folder: string, mounts: readonly Mount[], runFolder: string): Required<Mount> | undefined {
  const holdsMounts = mounts.some((other) => other.path !== folder && isInside(other.path, folder));
  if (holdsMounts || !statOf(folder)?.isDirectory()) return undefined;
  const source = substitutePath(runFolder);
  fs.mkdirSync(source, 0);
  return { path: folder, access: 'read-only', source };
}

function substitutePath(runFolder: string): string {
  return path.join(runFolder, `substitute-${randomId()}`);
}

function isReadableFile(file: string): boolean {
  return statOf(file)?.isFile() === true && permits(fs.constants.R_OK, file);
}

function substitute(file: string, content: string, runFolder: string): Required<Mount> {
  const source = substitutePath(runFolder);
  fs.writeFileSync(source, content, { mode: 0o600 });
  return { path: file, access: 'read-only', source };
}
