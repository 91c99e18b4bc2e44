import path from 'node:path';
import type { Workspace } from '../../sdk/index.ts';
import { isInside, statOf } from '../../sdk/paths.ts';
import { CONFIG_FORMS } from '../config/places.ts';
import type { Boundary } from '../permissions/contract.ts';
import { commonGitDir, gitFiles } from '../permissions/git-files.ts';
import { entriesOf, isWorthEntering } from '../processes/sandbox/folders.ts';

/** The search goes breadth first, and stops after this many folders. */
const MAX_FOLDERS = 1000;

/** What other programs run, or take commands from, without the person having started it. A folder counts whole. */
const RUN_BY_OTHERS = [
  ['settings.json', 'settings.local.json', 'hooks', 'commands', 'agents', 'skills'].map((name) => `.claude/${name}`),
  [
    '.mcp.json',
    '.cursor/mcp.json',
    '.cursor/hooks.json',
    '.gemini/settings.json',
    '.codex/config.toml',
    'opencode.json',
  ],
  ['.husky', '.pre-commit-config.yaml', 'lefthook.yml', '.lefthook.yml', 'lefthook-local.yml'],
  ['.vscode/tasks.json', '.vscode/settings.json', '.vscode/mcp.json', '.envrc'],
  ['.devcontainer/devcontainer.json', '.devcontainer.json'],
].flat();

const MARKERS = new Set(['.claw', ...[...RUN_BY_OTHERS, ...CONFIG_FORMS].map((name) => name.replace(/\/.*/, ''))]);

/** The folders in or below some others that hold claw's config, or another program's. */
export function foldersWithConfig(tops: string[], { stateDir }: Workspace): string[] {
  const queue = [...tops];
  const found: string[] = [];
  for (const folder of queue) {
    const entries = entriesOf(folder);
    if (entries.some(({ name }) => MARKERS.has(name))) found.push(folder);
    const below = entries.filter(isWorthEntering).map(({ name }) => path.join(folder, name));
    queue.push(...below.filter((other) => other !== stateDir).slice(0, Math.max(0, MAX_FOLDERS - queue.length)));
  }
  return found;
}

export interface WatchSources {
  folders: string[];
  /** The scripts that the config names. Claude Code runs those of its own settings too. */
  named: string[];
  boundary: Boundary;
}

export function watchedPaths(workspace: Workspace, { folders, named, boundary }: WatchSources): string[] {
  const gitDir = commonGitDir(workspace.root);
  return [
    ...folders.flatMap((folder) => RUN_BY_OTHERS.map((name) => path.join(folder, name))),
    // Git's own folder has a monitor of its own.
    ...gitFiles(workspace).filter((file) => !isInside(file, gitDir)),
    ...named.filter((file) => !file.includes('/node_modules/')),
    // The sandbox can keep only what exists from being written: a denied path, or a start-up file of the shell.
    ...boundary.protectedPaths.filter((file) => statOf(file) === undefined),
  ];
}
