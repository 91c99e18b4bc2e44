// Files that a sandbox sees in a changed form, so that everyday tools work beside what is hidden from them.
import fs from 'node:fs';
import path from 'node:path';
import type { Workspace } from '../../../sdk/index.ts';
import { escapeGlob } from '../../../sdk/path-globs.ts';
import { isInside, realPath, statOf } from '../../../sdk/paths.ts';
import { commonGitDir } from '../../permissions/git-files.ts';
import { permits } from '../file-access.ts';
import type { Mount } from './mounts.ts';

/** `${NAME}` in a secret's place is no secret: npm takes the value from the environment. */
const NPM_SECRET = /^[^=]*(auth|token|password|key|otp)[^=/]*=(?!\s*"?\$\{\w+\??\}"?\s*$)/i;
const NPM_SETTING = /^[^#;=]+=/;

export function withStandIns(mounts: readonly Mount[], workspace: Workspace, runFolder: string): Mount[] {
  const hidden = mounts.filter(({ access }) => access === 'hidden').map((mount) => mount.path);
  const standIns = [publicNpmrc(hidden, workspace, runFolder), gitExclusions(hidden, workspace, runFolder)].filter(
    (standIn) => standIn !== undefined,
  );
  return [...mounts.filter((mount) => !standIns.some((standIn) => standIn.path === mount.path)), ...standIns];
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
  return standIn(file, settings, runFolder);
}

/** `git add -A` and `git stash -u` fail on a file that they cannot read, so git is told to ignore the hidden ones. */
function gitExclusions(hidden: readonly string[], { root }: Workspace, runFolder: string): Mount | undefined {
  const inProject = hidden.filter((other) => isInside(other, root));
  if (inProject.length === 0) return undefined;
  const file = path.join(commonGitDir(root), 'info/exclude');
  // A command may have put a link to a hidden file there.
  if (realPath(file) !== file || !isReadableFile(file) || hidden.some((other) => isInside(file, other)))
    return undefined;
  const patterns = inProject.map((other) => `/${escapeGlob(path.relative(root, other))}`);
  return standIn(file, [fs.readFileSync(file, 'utf8'), ...patterns], runFolder);
}

function isReadableFile(file: string): boolean {
  return statOf(file)?.isFile() === true && permits(fs.constants.R_OK, file);
}

function standIn(file: string, lines: string[], runFolder: string): Mount {
  const source = path.join(runFolder, `stand-in-${path.basename(file)}`);
  fs.writeFileSync(source, `${lines.join('\n')}\n`, { mode: 0o600 });
  return { path: file, access: 'read-only', source };
}
