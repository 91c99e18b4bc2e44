import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { isInside, realPath, resolvePath, statOf } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';
import { configFilesIn } from './places.ts';
import { pinnedRoot } from './trust/pinned-root.ts';

const STICKY_BIT = 0o1000;

export function findWorkspace(directory: string, env: Workspace['env']): Workspace {
  const cwd = realPath(path.resolve(directory));
  if (!statOf(cwd)?.isDirectory()) throw new Error(`${directory} is not a folder. Start claw in one that exists.`);
  const home = realPath(path.resolve(env.HOME || os.homedir()));
  const stateDir = realPath(resolvePath(env.CLAW_CONFIG_HOME || '~/.claw', { cwd, home }));
  const root = pinnedRoot(stateDir, cwd) ?? findRoot(cwd, home);
  return { cwd, root, home, stateDir, projectStateDir: projectStateDir(stateDir, root), env };
}

/** The project is the repository around `cwd`, else the nearest folder with config, else `cwd` itself. */
export function findRoot(cwd: string, home: string): string {
  const folders = possibleRoots(cwd, home);
  return folders.find(isRepository) ?? folders.find(hasAgentFiles) ?? cwd;
}

/** A project's folder in the state folder: the end of its path, for people, and a checksum of the whole. */
export function projectStateDir(stateDir: string, root: string): string {
  const name = path.basename(root).replaceAll(/\W+/g, '-').slice(0, 40);
  return path.join(stateDir, 'projects', `${name}-${crc32(root).toString(16).padStart(8, '0')}`);
}

/** `cwd` and the folders above it, short of the home folder and of shared ones such as /tmp. */
function possibleRoots(cwd: string, home: string): string[] {
  const isShared = ((statOf(cwd)?.mode ?? 0) & STICKY_BIT) !== 0;
  if (isInside(home, cwd) || isShared || path.dirname(cwd) === cwd) return [];
  return [cwd, ...possibleRoots(path.dirname(cwd), home)];
}

function isRepository(folder: string): boolean {
  return [`${folder}/.git`, `${folder}/.git/HEAD`].some((file) => statOf(file)?.isFile());
}

function hasAgentFiles(folder: string): boolean {
  const isFilled = (dir: string): boolean => statOf(dir)?.isDirectory() === true && fs.readdirSync(dir).length > 0;
  return isFilled(`${folder}/.claw`) || isFilled(`${folder}/.claude`) || configFilesIn(folder).length > 0;
}
