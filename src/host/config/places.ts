import fs from 'node:fs';
import path from 'node:path';
import type { SettingsScope, Workspace } from '../../sdk/index.ts';
import { claudeDir, realPath, statOf } from '../../sdk/paths.ts';

/** A file that holds a layer of the settings. */
export interface ConfigFile {
  path: string;
  /** What its relative paths start from. */
  folder: string;
  /** A project's file needs trust, and the user's own does not. */
  inProject: boolean;
}

const CODE_ENDINGS = ['.js', '.ts', '.cjs', '.mjs'];
const RC_ENDINGS = ['', '.json', '.yaml', '.yml', ...CODE_ENDINGS];

/**
 * cosmiconfig's usual forms for `claw`, less package.json, and claw's own. The search is done here because
 * cosmiconfig's runs code from the folder before anyone has trusted it.
 */
export const CONFIG_FORMS: readonly string[] = [
  ...RC_ENDINGS.map((ending) => `.clawrc${ending}`),
  ...RC_ENDINGS.map((ending) => `.config/clawrc${ending}`),
  ...CODE_ENDINGS.map((ending) => `claw.config${ending}`),
  ...[...CODE_ENDINGS, '.mts'].map((ending) => `plugins.config${ending}`),
];

/** Later wins. */
const PROJECT_FILES = [
  '.mcp.json',
  'package.json',
  ...CONFIG_FORMS,
  '.claude/settings.json',
  '.claw/settings.json',
  '.claude/settings.local.json',
  '.claw/settings.local.json',
];

export function isCode(file: string): boolean {
  return /\.[cm]?[jt]s$/.test(file);
}

export function scopeFile(scope: SettingsScope, { root, stateDir }: Workspace): ConfigFile {
  if (scope === 'user') return { path: path.join(stateDir, 'settings.json'), folder: stateDir, inProject: false };
  const name = scope === 'local' ? 'settings.local.json' : 'settings.json';
  return { path: path.join(root, '.claw', name), folder: root, inProject: true };
}

/** The files that hold a key in a scope. A new value goes in the first, and a removal reaches them all. */
export function filesFor(scope: SettingsScope, key: string[], workspace: Workspace): ConfigFile[] {
  const file = scopeFile(scope, workspace);
  if (scope !== 'project' || key[0] !== 'mcpServers') return [file];
  return [{ ...file, path: path.join(workspace.root, '.mcp.json') }, file];
}

/** The folders whose config applies: the root, and each one from there down to the working directory. */
export function projectFolders({ root, cwd }: Workspace): string[] {
  const steps = path.relative(root, cwd).split(path.sep).filter(Boolean);
  return [root, ...steps.map((_, index) => path.join(root, ...steps.slice(0, index + 1)))];
}

export function configFilesIn(folder: string): ConfigFile[] {
  return PROJECT_FILES.map((name) => ({ path: `${folder}/${name}`, folder, inProject: true })).filter(holdsConfig);
}

/** Every config file that exists, in the order in which they apply. */
export function findConfigFiles(workspace: Workspace): ConfigFile[] {
  const claude = claudeDir(workspace);
  const own = [
    { path: path.join(claude, 'settings.json'), folder: claude, inProject: false },
    scopeFile('user', workspace),
  ].filter(holdsConfig);
  // When claw runs in the home folder, the user's files are also where the project's would be.
  const isOwn = (file: ConfigFile): boolean => own.some((other) => realPath(other.path) === realPath(file.path));
  const project = projectFolders(workspace).flatMap(configFilesIn);
  return [...own, ...project.filter((file) => !isOwn(file))];
}

/** An empty file, or a folder that the sandbox put in a file's place, holds none. */
function holdsConfig(file: ConfigFile): boolean {
  const stats = statOf(file.path);
  if (!stats?.isFile() || stats.size === 0) return false;
  return path.basename(file.path) !== 'package.json' || /"claw"\s*:\s*\{/.test(fs.readFileSync(file.path, 'utf8'));
}
